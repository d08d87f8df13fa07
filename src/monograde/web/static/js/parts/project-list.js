// The folder's projects, the one changed last first, and renaming one.

import { post } from "../api.js";
import { button, field, fill, h } from "../dom.js";
import { action } from "../notices.js";
import { linkTo } from "../project.js";
import { count, number, when } from "../words.js";

const FIRST_SHOWN = 4;

export function projectList(listed) {
  const projects = listed.map((one) => ({ title: one.name, source: "", ...one, ...one.outline }));
  const list = h("ul.list.projects");
  const show = (some) => fill(list, some.map(projectView));
  const search = h("input", {
    type: "search",
    hidden: true,
    placeholder: "Find a project",
    "aria-label": "Find a project",
    oninput() {
      const words = ({ title, source, name }) => `${title} ${source} ${name}`.toLowerCase();
      show(
        projects.filter((project) => words(project).includes(search.value.trim().toLowerCase())),
      );
    },
  });
  const more = button("", `Show all ${count(projects.length, "project")}`, () => {
    show(projects);
    more.parentElement.remove();
    search.hidden = false;
    search.focus();
  });
  show(projects.slice(0, FIRST_SHOWN));
  return h(
    "section.card.stack",
    h("div.line.spread", h("h2", "Carry on"), search),
    list,
    projects.length > FIRST_SHOWN && h("p", more),
  );
}

function factsOf({ source, rows, answered, grades }) {
  const counts = [
    rows && count(rows, "row"),
    `${number(answered)} answered`,
    count(grades, "grade"),
  ];
  return [source, ...counts].filter(Boolean).join(" · ");
}

function projectView(project) {
  const item = h("li");
  const { name, fault, changed } = project;
  const facts = fault || factsOf(project);

  function show() {
    const edit = () => renameIn(item, name, project.title, done);
    const done = (title) => {
      project.title = title;
      show().querySelector("button").focus();
    };
    return fill(
      item,
      h(
        "div.listed",
        h(
          "div",
          h("a", { href: linkTo(name), title: name }, h("strong", project.title)),
          h("p.soft.small", facts),
        ),
        h("span.soft.small", when(changed)),
        !fault && button(".quiet", "Rename", edit, { "aria-label": `Rename ${project.title}` }),
      ),
    );
  }
  return show();
}

/** Show a form for a project's name in `place`. `done(title)` gets the name that it ends with. */
export function renameIn(place, name, title, done) {
  const problem = h("div.slot");
  const box = h("input", { value: title, maxlength: 200, autocomplete: "off" });
  const onsubmit = action(problem, "The project was not renamed.", async () =>
    done(await post(`projects/${encodeURIComponent(name)}/title`, { title: box.value })),
  );
  const form = h(
    "form.stack.snug",
    { onsubmit, onkeydown: (event) => event.key === "Escape" && done(title) },
    h(
      "div.line.ended.renamer",
      field("Name of the project", box),
      h("button.primary", "Save the name"),
      button(".quiet", "Cancel", () => done(title)),
    ),
    problem,
  );
  fill(place, form);
  box.select();
}
