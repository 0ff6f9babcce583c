// The corrected corpus and the reports, as files.

import { send } from "../api.js";
import { button, fill, h, problem } from "../dom.js";
import { plural } from "../format.js";
import { settled } from "../outbox.js";

/** @param {Status} status */
export function downloads({ units, unlabelled, excluded, disputed, auto_corrected: corrected }) {
  const facts = [
    excluded > 0 && `leaves out ${plural(excluded, "excluded item")}`,
    disputed > 0 && `keeps the imported label in ${plural(disputed, "dispute")}`,
    corrected > 0 && `holds ${plural(corrected, "correction")} by the model, which no person has checked`,
  ].filter((fact) => fact !== false);
  const notes = h("div.stack", { role: "status" });
  if (facts.length) fill(notes, h("p.quiet", null, `The corpus ${new Intl.ListFormat("en-GB").format(facts)}.`));

  /** @param {string} what */
  async function download(what) {
    fill(notes, h("p.quiet", null, "Writing the file…"));
    await settled();
    const response = await send(`download/${what}`);
    /** @type {{ name: string, notes: string[] }} */
    const file = JSON.parse(decodeURIComponent(response.headers.get("X-Regild-File") ?? ""));
    const href = URL.createObjectURL(await response.blob());
    h("a", { href, download: file.name }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
    notes.replaceChildren(...file.notes.map((note) => h("p", null, note)));
  }

  /** @param {string} classes @param {string} what @param {string} caption */
  const offer = (classes, what, caption) =>
    button(classes, { onclick: () => download(what).catch((error) => fill(notes, problem(error))) }, caption);
  return [
    h(
      "div.row",
      null,
      offer("solid.primary", "corpus", "Corrected corpus"),
      unlabelled > 0 && unlabelled < units && offer("solid", "predicted", "With the model's labels"),
      offer("solid", "changes", "List of changes"),
      offer("solid", "report", "Report"),
      offer("solid", "textless-report", "Report without texts"),
    ),
    notes,
  ];
}
