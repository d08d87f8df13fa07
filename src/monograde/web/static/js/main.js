// Chooses the screen from the address: #/, #/table, #/grid, #/audit, #/model or
// #/project/NAME/STEP[/VIEW]. In a hierarchy, ?part=PART keeps a step to one part.

import { get, keepToken } from "./api.js";
import { fill, h } from "./dom.js";
import { panel } from "./notices.js";
import { linkTo, openProject } from "./project.js";
import { auditScreen } from "./screens/audit.js";
import { damagedScreen } from "./screens/damaged.js";
import { finishScreen } from "./screens/finish.js";
import { gradeScreen } from "./screens/grade.js";
import { gridScreen } from "./screens/grid.js";
import { mendScreen } from "./screens/mend.js";
import { modelScreen } from "./screens/model.js";
import { partsScreen } from "./screens/parts.js";
import { resolveScreen } from "./screens/resolve.js";
import { rulesScreen } from "./screens/rules.js";
import { seeScreen } from "./screens/see.js";
import { setupScreen } from "./screens/setup.js";
import { startScreen } from "./screens/start.js";
import { carryUnsaved, leftBehind } from "./unsaved.js";

const STEPS = {
  grade: ["Grade", gradeScreen],
  parts: ["Parts", partsScreen], // only in a hierarchy
  rules: ["Rules", rulesScreen],
  see: ["See", seeScreen],
  resolve: ["Resolve", resolveScreen],
  finish: ["Finish", finishScreen],
};

const SCREENS = { ...STEPS, setup: ["Set-up", mendScreen] };

const main = document.getElementById("screen");
let shown = null; // the address of the screen on show
let titled = null; // the project whose name is on show
let parted = null; // the project last opened, if it has parts
let leaving = new AbortController(); // takes a screen's global listeners away with it

function route() {
  if (location.hash.startsWith("#token=")) return arrive();
  shown = location.hash || "#/";
  leaving.abort();
  leaving = new AbortController();
  const { signal } = leaving;
  const [path, query] = shown.split("?");
  const [place, name, step = "grade", view] = path.split("/").slice(1);
  const inProject = place === "project" && Object.hasOwn(SCREENS, step);
  const lost = leftBehind(main);

  showSteps(inProject && name, step);
  const draw = async () => {
    if (inProject) {
      const part = new URLSearchParams(query).get("part");
      const project = await openProject(decodeURIComponent(name), part);
      await carryUnsaved(project, lost);
      if (signal.aborted) return null;
      parted = project.parts.length > 0 ? name : null;
      document.querySelector("#steps [href$='/parts']").hidden = !parted;
      showTitle(project.title, step);
      return SCREENS[step][1](project, { view, signal });
    }
    if (place === "table") return setupScreen(signal);
    if (place === "audit") return auditScreen(name, signal);
    if (place === "model") return modelScreen();
    if (place === "grid") return gridScreen();
    return startScreen(await get("start"), signal);
  };
  const damaged = (error) => {
    if (error.details?.setting !== "recover") throw error;
    return damagedScreen(decodeURIComponent(name));
  };
  fill(
    main,
    panel("div", () => draw().catch(damaged), "Opening…"),
  );
  main.focus({ preventScroll: true });
  scrollTo(0, 0);
}

/**
 * The printed address was opened: keep its token, and take it out of the address bar. A screen
 * on show stays as it is, with what was typed, unless the address names another project.
 */
function arrive() {
  const given = new URLSearchParams(location.hash.slice(1));
  const project = given.get("project");
  const stay = shown?.startsWith(project ? linkTo(project, "") : "");
  history.replaceState(null, "", stay ? shown : project ? linkTo(project) : "#/");
  keepToken(given.get("token"));
  if (!stay) route();
}

function showSteps(name, current) {
  const links = Object.entries(name ? STEPS : {}).map(([step, [label]]) =>
    h(
      "a",
      {
        href: `#/project/${name}/${step}`,
        "aria-current": step === current && "page",
        hidden: step === "parts" && name !== parted,
      },
      label,
    ),
  );
  fill(document.getElementById("steps"), links);
  const mend = {
    hidden: !name,
    href: `#/project/${name}/setup`,
    ariaCurrent: current === "setup" ? "page" : null,
  };
  Object.assign(document.getElementById("mend"), mend);
  if (name !== titled) showTitle(null);
  titled = name;
}

function showTitle(title, step) {
  fill(document.getElementById("project-name"), title);
  document.title = title ? `${SCREENS[step][0]} · ${title} · monograde` : "monograde";
}

addEventListener("hashchange", route);
route();
