// Where the project stands, and its downloads. A panel with nothing to say is left out.

import { call, send, unit } from "../api.js";
import { button, fill, fillLater, h, meter, problem, table } from "../dom.js";
import { capital, number, percent } from "../format.js";
import { correction, labelsLoaded } from "../labelset.js";
import { settled } from "../outbox.js";
import { lineChart } from "../parts/chart.js";
import { estimatePanel } from "../parts/estimate.js";
import { driftPanel, learningPanel } from "../parts/learning.js";
import { chooseQueue } from "../review/queue.js";
import { go } from "../router.js";

const hasImportedLabels = (status) => status.units > status.unlabelled + status.newly_labelled;

function figures(status) {
  const figure = (value, caption) => h("div", null, h("dt", null, caption), h("dd", null, value));
  return h(
    "dl.figures",
    null,
    hasImportedLabels(status) && figure(number(status.corrected), "Errors found"),
    figure([number(status.reviewed), h("small", null, ` of ${number(status.units)}`)], `${capital(unit())}s reviewed`),
    hasImportedLabels(status) && figure(percent(status.recent_hit_rate), "Recent hit rate"),
    status.unlabelled + status.newly_labelled > 0 && figure(number(status.unlabelled), "Unlabelled"),
    status.excluded > 0 && figure(number(status.excluded), "Excluded"),
  );
}

function discovery({ curve }) {
  const [reviews, found] = curve.at(-1);
  const description = `${found} errors found in ${reviews} reviews`;
  return reviews > 0 && lineChart({ lines: [{ points: curve }], across: "reviews", description });
}

function corrections({ corrections: all }) {
  const row = ({ old, new: now, count }) =>
    h("li", null, correction(old, now), meter(count / all[0].count), h("span", null, number(count)));
  return all.length > 0 && h("ul.bars", null, all.map(row));
}

function team({ alpha, shared, disputed, reviewers }) {
  if (reviewers.length < 2) return null;
  function settle() {
    chooseQueue("settle", null);
    go("review");
  }
  const summary = shared
    ? `Krippendorff's alpha is ${alpha?.toFixed(2) ?? "undefined"}, over ${number(shared)} answered by two or more.`
    : "No case has two answers yet. Start regild with --overlap 0.1 to measure agreement.";
  const row = (one) => [h("bdi", null, one.name), number(one.answers), number(one.shared), percent(one.agreement)];
  return [
    h("p", null, summary),
    table(["Reviewer", "Answers", "Shared", "Agreement"], reviewers.map(row)),
    disputed > 0 && h("div.row", null, button("solid", { onclick: settle }, `Settle ${number(disputed)} in dispute`)),
  ];
}

function downloads(status) {
  const notes = h("div.stack", { role: "status" });

  async function download(what) {
    fill(notes, h("p.quiet", null, "Writing the file…"));
    await settled();
    const response = await send(`download/${what}`);
    const name = decodeURIComponent(response.headers.get("Content-Disposition").split("''")[1]);
    const href = URL.createObjectURL(await response.blob());
    h("a", { href, download: name }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
    fill(
      notes,
      JSON.parse(decodeURIComponent(response.headers.get("X-Regild-Notes"))).map((note) => h("p", null, note)),
    );
  }

  const offer = (classes, what, caption) =>
    button(classes, { onclick: () => download(what).catch((error) => fill(notes, problem(error))) }, caption);
  return [
    h(
      "div.row",
      null,
      offer("solid.primary", "corpus", "Corrected corpus"),
      status.unlabelled > 0 &&
        status.unlabelled < status.units &&
        offer("solid", "predicted", "With the model's labels"),
      offer("solid", "changes", "List of changes"),
      offer("solid", "report", "Report"),
      offer("solid", "textless-report", "Report without texts"),
    ),
    notes,
  ];
}

export function overview(screen) {
  const ready = Promise.all([labelsLoaded(), settled()]);
  const fetched = (path) => ready.then(() => call(path));
  const [status, sums] = ["status", "overview"].map(fetched);
  const whileFixing = (path) => status.then((counts) => hasImportedLabels(counts) && call(path));
  const whileLearning = (path) => status.then((counts) => counts.unlabelled + counts.newly_labelled > 0 && call(path));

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
      panel("Download", status, downloads, "panel.wide"),
      panel("Errors found", sums, discovery),
      panel("Errors that remain", whileFixing("estimate"), estimatePanel),
      panel("Commonest corrections", sums, corrections),
      panel("Reviewers", fetched("agreement"), team),
      panel("Learning curve", whileLearning("learning"), learningPanel),
      panel(
        "The latest batch",
        status.then(({ sources }) => sources.length > 1 && call("drift")),
        driftPanel,
      ),
    ),
  );
}
