import { access, openSession, Refusal, session } from "./api.js";
import { empty, fill, h, part } from "./dom.js";
import { plural } from "./format.js";
import { openJournal } from "./journal.js";
import { listen } from "./keys.js";
import { openOutbox, outbox } from "./outbox.js";
import { showHelp } from "./parts/help.js";
import { openQueue } from "./review/queue.js";
import { undo } from "./review/undo.js";
import { go, refresh, route, screenKeys, stopRouting } from "./router.js";
import { buildShell, SECTIONS } from "./shell.js";
import { browse } from "./views/browse.js";
import { corrections } from "./views/corrections.js";
import { duplicates } from "./views/duplicates.js";
import { groups } from "./views/groups.js";
import { history } from "./views/history.js";
import { item } from "./views/item.js";
import { labels } from "./views/labels.js";
import { overview } from "./views/overview.js";
import { pattern } from "./views/pattern.js";
import { review } from "./views/review.js";
import { uninformative } from "./views/uninformative.js";

/** @type {Keys} */
let everywhere = {
  "?": showHelp,
  u: () => undo().then(refresh),
  Escape: () => go("review"),
  ...Object.fromEntries(SECTIONS.map(({ key, name }) => [key, () => go(name)])),
};

function start() {
  document.title = `${session.name} · regild`;
  access.addEventListener("refused", (event) => turnAway(/** @type {ErrorEvent} */ (event).error), { once: true });
  buildShell();
  openOutbox();
  openJournal();
  openQueue();
  route({ review, corrections, groups, pattern, duplicates, uninformative, browse, item, history, overview, labels });
  listen((name) => screenKeys()[name] ?? everywhere[name]);
}

/** @param {Error} error */
function turnAway(error) {
  stopRouting();
  everywhere = {};
  document.querySelector("dialog")?.close();
  part("top").hidden = true;
  const isLink = error instanceof Refusal && error.status === 401;
  const title = !isLink ? "The page cannot start" : session.project ? "Your link no longer works" : "Sign in to review";
  const unsaved = outbox.waiting.length;
  const details = [
    h("p", null, error.message),
    unsaved > 0 && h("p", null, `${plural(unsaved, "change")} will be saved if you open a new link in this browser.`),
  ];
  const brand = h("h1.brand", null, h("img", { src: "icon.svg", alt: "" }), "regild");
  fill(part("view"), h("div.screen.door", null, brand, empty(title, details)));
  addEventListener("hashchange", () => location.reload());
}

openSession().then(start, turnAway);
