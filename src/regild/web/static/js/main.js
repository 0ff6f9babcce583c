import { openSession, session } from "./api.js";
import { empty, fill, h } from "./dom.js";
import { openJournal } from "./journal.js";
import { listen } from "./keys.js";
import { openOutbox } from "./outbox.js";
import { showHelp } from "./parts/help.js";
import { openQueue } from "./review/queue.js";
import { go, route, screenKeys } from "./router.js";
import { buildShell, SECTIONS } from "./shell.js";
import { browse } from "./views/browse.js";
import { duplicates, uninformative } from "./views/crawl.js";
import { groups } from "./views/groups.js";
import { history } from "./views/history.js";
import { item } from "./views/item.js";
import { labels } from "./views/labels.js";
import { overview } from "./views/overview.js";
import { pattern } from "./views/pattern.js";
import { review } from "./views/review.js";

function start() {
  document.title = `${session.name} · regild`;
  buildShell();
  openOutbox();
  openJournal();
  openQueue();
  route({ review, groups, pattern, duplicates, uninformative, browse, item, history, overview, labels });
  const everywhere = {
    "?": showHelp,
    Escape: () => go("review"),
    ...Object.fromEntries(SECTIONS.map(({ key, name }) => [key, () => go(name)])),
  };
  listen((name) => screenKeys()[name] ?? everywhere[name]);
}

function turnAway(error) {
  const title = error.status === 401 ? "Sign in to review" : "The page cannot start";
  const brand = h("h1.brand", null, h("img", { src: "icon.svg", alt: "" }), "regild");
  fill(document.querySelector("main"), h("div.screen.door", null, brand, empty(title, h("p", null, error.message))));
  addEventListener("hashchange", () => location.reload());
}

openSession().then(start, turnAway);
