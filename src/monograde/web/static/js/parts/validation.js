// A validation: random rows asked blind, to measure how often the grades are right.

import { kept } from "../memory.js";

const USUAL_SIZE = 30;

const memory = (project) => kept(project, "validation", { size: USUAL_SIZE, entries: [] });

/** The round that this tab is asking: how many questions it has, and the answers so far. */
export function validationRound(project) {
  const { size, entries } = memory(project).get();
  const given = new Set(entries);
  const keep = () => memory(project).set({ size, entries: [...given] });
  return {
    add: (entry) => keep(given.add(entry)),
    drop: (entry) => keep(given.delete(entry)),
    get over() {
      return given.size >= size;
    },
    get place() {
      return `Validation: ${given.size + 1} of ${size}`;
    },
  };
}
