// The unsigned edit of a project's scorecard, which this tab keeps through changes of the set-up.

import { kept } from "./memory.js";

/** `get()` gives it only if it fits the project as it now is. `stored()` gives it in any case. */
export function cardEdit(project) {
  const { edition } = project;
  const memory = kept(project, "scorecard", null);
  const get = () => (memory.get()?.edition === edition ? memory.get() : null);
  const set = (edit) => memory.set({ ...edit, edition });

  /** Bring it up to date. Resolves to the cause, if it no longer fits. */
  async function carry() {
    const earlier = memory.get();
    if (!earlier || get()) return null;
    const { sections, misfit } = await project.post("scorecard/edits", earlier);
    if (sections) set({ sections, open: earlier.open });
    return misfit;
  }

  return { get, set, carry, stored: memory.get, forget: memory.forget };
}
