// An open project: what the server says about it, and requests and links that concern it.

import { get, getFile, post, postForFile } from "./api.js";
import { Grades } from "./grades.js";

export const linkTo = (name, step = "grade") => `#/project/${encodeURIComponent(name)}/${step}`;

/** A project's file name without its suffix. */
export const stem = (name) => name.replace(/\.[^.]*$/, "");

/** Draw the screen afresh, as is needed once the table or its columns have changed. */
export const redraw = () => dispatchEvent(new Event("hashchange"));

let opened = 0; // how many screens have opened a project

/** `part` is the label of the part to which the screen keeps. It becomes `chosen`, if it exists. */
export async function openProject(name, part) {
  const own = ++opened;
  const base = `projects/${encodeURIComponent(name)}`;
  const about = await get(base);
  // The server refuses a request from a screen that was drawn for an earlier table or spec.
  const { edition } = about;
  const outdated = (error) => {
    if (error.details?.new_edition && own === opened) redraw();
    throw error;
  };
  const project = {
    ...about,
    name,
    unit: "row", // of its table
    grades: new Grades(about.grades),
    chosen: about.parts.some(({ label }) => label === part) ? part : null,
    link: (step, part) => linkTo(name, part ? `${step}?${new URLSearchParams({ part })}` : step),
    get: (path, query) => get(`${base}/${path}`, { ...query, edition }).catch(outdated),
    getFile: (path) => getFile(`${base}/${path}`),
    post: (path, body) => post(`${base}/${path}?edition=${edition}`, body),
    postForFile: (path, body) => postForFile(`${base}/${path}?edition=${edition}`, body),
    /** The project with one part's grades and columns. Any other label gives it as it is. */
    ofPart: (label) => parts.get(label) ?? project,
    /** The same for the part that a case is of, whose id is then like "risk:7" or "means:Ada". */
    ofCase: (id) => project.ofPart(about.parts.find((part) => isCell(part, id))?.label),
  };
  const parts = new Map(about.parts.map((part) => [part.label, partView(project, part)]));
  return project;
}

const isCell = ({ label, numbered }, id) =>
  id?.startsWith(`${label}:`) &&
  (!numbered || /^(\d+|(\d+|new)@\d+)$/.test(id.slice(label.length + 1)));

function partView(project, { label, grades, columns }) {
  const { definitions } = project;
  const meanings = label === "final" ? definitions.grades : definitions.columns[label]?.levels;
  return {
    ...project,
    part: label,
    unit: "cell",
    grades: new Grades(grades),
    columns,
    definitions: { ...definitions, grades: meanings ?? {} },
  };
}
