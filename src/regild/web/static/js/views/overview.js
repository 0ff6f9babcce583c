// Where the project stands, and its downloads. A panel with nothing to say is left out.

import { call, isLead, unit } from "../api.js";
import { button, fill, fillLater, h, meter, table } from "../dom.js";
import { capital, number, percent } from "../format.js";
import { catchUp, correction } from "../labelset.js";
import { lineChart } from "../parts/chart.js";
import { downloads } from "../parts/downloads.js";
import { estimatePanel } from "../parts/estimate.js";
import { findingsAt, findingsPanel } from "../parts/findings.js";
import { driftPanel, learningPanel } from "../parts/learning.js";
import { chooseQueue } from "../review/queue.js";
import { go, link } from "../router.js";

const MOST_PEOPLE = 20;

/** @param {Status} status */
const hasImportedLabels = (status) => status.units > status.unlabelled + status.newly_labelled;
/** @param {Status} status */
const hasUnlabelled = (status) => status.unlabelled + status.newly_labelled > 0;

/** @param {Status} status */
function figures(status) {
  /** @param {Content} value @param {string} caption */
  const figure = (value, caption) => h("div", null, h("dt", null, caption), h("dd", null, value));
  return h(
    "dl.figures",
    null,
    hasImportedLabels(status) && figure(number(status.corrected), "Errors found by people"),
    status.auto_corrected > 0 &&
      figure(h("a", { href: link("corrections") }, number(status.auto_corrected)), "Corrected by the model"),
    figure([number(status.reviewed), h("small", null, ` of ${number(status.units)}`)], `${capital(unit())}s reviewed`),
    status.recent_hit_rate != null && figure(percent(status.recent_hit_rate), "Recent hit rate"),
    hasUnlabelled(status) && figure(number(status.unlabelled), "Unlabelled"),
    status.excluded > 0 && figure(number(status.excluded), "Excluded"),
  );
}

/** @param {Replies["overview"]} sums */
function discovery({ curve }) {
  const [reviews, found] = curve[curve.length - 1];
  const description = `${found} errors found in ${reviews} reviews`;
  return reviews > 0 && lineChart({ lines: [{ points: curve }], across: "reviews", description });
}

/** @param {Replies["overview"]} sums */
function corrections({ corrections: all, kinds }) {
  /** @param {(typeof all)[number]} correction */
  const row = ({ old, new: now, count }) =>
    h("li", null, correction(old, now), meter(count / all[0].count), h("span", null, number(count)));
  return (
    all.length > 0 && [
      h("ul.bars", null, all.map(row)),
      kinds > all.length && h("p.quiet", null, `And ${number(kinds - all.length)} rarer ones.`),
    ]
  );
}

/** @param {Agreement} agreement */
function team({ alpha, shared, disputed, reviewers, among }) {
  if (reviewers.length < 2 && !shared && !disputed) return null;
  const who = among === "raters" ? "Imported rater" : "Reviewer";
  const listed = reviewers.toSorted((one, other) => other.answers - one.answers).slice(0, MOST_PEOPLE);
  function settle() {
    chooseQueue("settle", null);
    go("review");
  }
  const summary = shared
    ? `Among the ${who.toLowerCase()}s, Krippendorff's alpha is ${alpha?.toFixed(2) ?? "undefined"}, over ${number(shared)} answered by two or more.`
    : "No case has two answers yet. Start regild with --overlap 0.1 to measure agreement.";
  /** @param {(typeof reviewers)[number]} one */
  const row = (one) => [h("bdi", null, one.name), number(one.answers), number(one.shared), percent(one.agreement)];
  return [
    h("p", null, summary),
    listed.length > 0 && table([who, "Answers", "Shared", "Agreement"], listed.map(row)),
    listed.length < reviewers.length && h("p.quiet", null, `These are the busiest of ${number(reviewers.length)}.`),
    disputed > 0 && h("div.row", null, button("solid", { onclick: settle }, `Settle ${number(disputed)} in dispute`)),
  ];
}

/** @type {View} */
export function overview(screen) {
  const ready = catchUp();
  /** @type {<Path extends string>(path: Path) => Promise<ReplyTo<Path>>} */
  const fetched = (path) => ready.then(() => call(path));
  const [status, sums] = [fetched("status"), fetched("overview")];
  /** @type {<Path extends string>(applies: (status: Status) => boolean, path: Path) => Promise<false | ReplyTo<Path>>} */
  const fetchedIf = (applies, path) => status.then(async (counts) => applies(counts) && call(path));

  /** @type {<Data>(title: string, data: Promise<Data | false>, draw: (data: Data) => Content, classes?: string) => Content} */
  function panel(title, data, draw, classes = "panel") {
    const section = h(`section.${classes}`);
    fillLater(section, async () => {
      const value = await data;
      const content = value && draw(value);
      return content && [title && h("h2", null, title), content];
    });
    return section;
  }

  fill(
    screen,
    h("div.screen-head", null, h("h1", null, "Overview")),
    h(
      "div.panels",
      null,
      panel("", status, figures, "panel.wide"),
      isLead() && panel("Download", status, downloads, "panel.wide"),
      panel("Errors found", sums, discovery),
      panel("Errors that remain", fetchedIf(hasImportedLabels, "estimate"), estimatePanel),
      panel("People's commonest corrections", sums, corrections),
      panel("Agreement", fetched("agreement"), team),
      panel("Learning curve", fetchedIf(hasUnlabelled, "learning"), learningPanel),
      panel(
        "The latest batch",
        fetchedIf(({ sources }) => sources.length > 1, "drift"),
        driftPanel,
      ),
      panel("Findings", status.then(findingsAt), findingsPanel, "panel.wide"),
    ),
  );
}
