import { takeBack } from "../journal.js";
import { describeAction } from "../parts/actions.js";
import { toast } from "../parts/toast.js";
import { putBack, resetQueue } from "./queue.js";

/** Take back the latest change. A case from the queue returns to the screen as it was. */
export async function undo() {
  const { deed, saved } = takeBack();
  if (deed?.shown) putBack(deed.shown, deed.draft);
  else resetQueue();
  if (deed) toast(`Undone: ${deed.summary}`);
  const reply = await saved;
  if (reply && !deed) toast(reply.undone ? ["Undone: ", describeAction(reply.undone)] : "There is nothing to undo.");
}
