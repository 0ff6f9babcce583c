// What this reviewer has done in this tab, so that Undo can bring a case back without waiting for the server.

import { acrossReloads } from "./api.js";
import { post } from "./outbox.js";
import { toast } from "./parts/toast.js";

const REMEMBERED = 40;

/** @type {Deed[]} */
export const deeds = [];

export function openJournal() {
  deeds.push(...(acrossReloads("journal", () => deeds) ?? []));
}

/**
 * Save a change that can be undone. Resolves to the server's reply, or to null if it was refused.
 * @param {string} path @param {object} body @param {Deed} deed
 */
export async function record(path, body, deed) {
  const { key, saved } = post(path, body, deed.summary);
  deeds.push({ ...deed, key });
  if (deeds.length > REMEMBERED) deeds.shift();
  const reply = await saved;
  if (reply?.disputed) toast("Another reviewer answered otherwise. Both answers are kept, in the Disagreements queue.");
  return reply;
}

/** Undo the latest deed, or with none left, the reviewer's latest action in the project. */
export function takeBack() {
  const deed = deeds.pop();
  const body = { of: deed?.key, returning: deed?.shown?.ticket };
  return { deed, saved: post("undo", body, `Undo${deed ? `: ${deed.summary}` : ""}`).saved };
}
