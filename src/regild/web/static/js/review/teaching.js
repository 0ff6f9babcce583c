// The choice between checking every change and teaching the model, and how the teaching is going.

import { call, isLead } from "../api.js";
import { button, fill, h, problem } from "../dom.js";
import { number } from "../format.js";
import { link } from "../router.js";
import { chooseQueue, queue } from "./queue.js";

const APPROACHES = [
  {
    teaching: false,
    title: "Check every change",
    about: "You see the likeliest errors, one at a time. Nothing changes that a person did not see.",
  },
  {
    teaching: true,
    title: "Teach the model to correct the rest",
    about: "Review a few hundred cases, then look over its corrections. Best for many errors.",
  },
];

/** @param {boolean} teaching */
export async function chooseApproach(teaching) {
  await call("approach", { teaching });
  chooseQueue("auto", null, queue.where);
}

export function approachChooser() {
  const complaint = h("div");
  const options = APPROACHES.map(({ teaching, title, about }) => {
    const onclick = () => chooseApproach(teaching).catch((error) => fill(complaint, problem(error)));
    return button("approach", { onclick }, h("strong", null, title), h("span.quiet", null, about));
  });
  const question = h("h2", null, "How do you want to work?");
  return h("section.approaches", null, question, options, complaint);
}

/** @param {Teaching} progress */
export function teachingNotice({ ready, applied, pays, message }) {
  const classes = ready > 0 && !applied && pays === false ? "a.solid.small.primary" : "a.solid.small";
  const caption = applied ? `See the ${number(applied)} applied` : "Look them over";
  const next = ready + applied > 0 && h(classes, { href: link("corrections") }, caption);
  const stop = isLead() && button("solid.small", { onclick: () => chooseApproach(false) }, "Stop teaching");
  return h("div.notice", null, h("p", null, h("strong", null, "Teaching. "), message), next, stop);
}
