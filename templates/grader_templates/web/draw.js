// Drawing the page from the state.

import { $, counted, exhibits, kbd, make } from "./base.js";
import { COMMENT_KEYS, groups, position, row, state } from "./state.js";

const VERDICTS = {
  correct: "Correct",
  follow_through: "Follows through",
  wrong: "Wrong",
  missing: "Missing",
  review: "For a person",
};

export function draw() {
  drawOutline();
  drawAnswer();
  drawMarking();
}

function drawOutline() {
  const { title, items, hidden } = state.outline;
  const sum = (name) => items.reduce((total, item) => total + item[name], 0);
  const [waiting, all] = [sum("waiting"), sum("needsPerson")];
  document.title = `Review: ${title}`;
  $("assignment").textContent = title;
  Object.assign($("bar"), { max: all || 1, value: all ? all - waiting : 1 });
  $("count").textContent = waiting ? `${all - waiting} of ${all} settled` : "All settled";
  $("names").lastElementChild.textContent = hidden ? "Show names" : "Hide names";
  Object.assign($("undo"), { disabled: !state.undo, title: state.undo?.what ?? "" });

  const parts = [];
  for (const [section, members] of Map.groupBy(items, (item) => item.section)) {
    parts.push(make("h3", {}, section));
    for (const item of members) {
      const badge = item.waiting
        ? make("span", { className: "badge" }, String(item.waiting))
        : make("span", { className: "settled" }, item.needsPerson ? "✓" : "");
      const button = make("button", { tabIndex: -1 }, make("span", {}, item.title), badge);
      button.dataset.item = item.id;
      button.ariaCurrent = String(item.id === state.queue.id);
      parts.push(button);
    }
  }
  $("items").replaceChildren(...parts);
  $("items").querySelector("[aria-current=true]").scrollIntoView({ block: "nearest" });
}

function drawAnswer() {
  const { queue, card } = state;
  const [all, shown] = [groups(), row()];
  const others = all[position(all)].filter((each) => each !== shown);
  $("item").textContent = queue.title;
  $("task").textContent = queue.task;
  $("position").textContent = `${position(all) + 1} of ${all.length}`;
  $("student").textContent = shown.label;
  $("others").textContent = others.length ? `and ${counted(others.length, "other")} with the same finding` : "";
  $("others").title = others.map((each) => each.label).join(", ");
  Object.assign($("verdict"), { textContent: VERDICTS[shown.verdict], className: shown.verdict });
  $("flag").hidden = !shown.flagged;
  $("expected-title").textContent = card.expected ? "Expected" : "Model answer";
  $("places").textContent = card.places.join("; ");

  const asides = [...card.conventions, ...card.notes];
  $("evidence").replaceChildren(
    ...card.explanations.map((text) => make("li", {}, text)),
    ...asides.map((text) => make("li", { className: "aside" }, text)),
  );
  // What differs comes first on both sides, so that the two line up.
  const read = card.given ? [exhibits(card.given)] : [];
  const [expected, model] = [card.expected, card.model].map((html) => (html ? [exhibits(html)] : []));
  const given = card.expected ? stacked(read, "In the hand-in", card.extracts) : stacked(card.extracts, "As it was read", read);
  fill("given", given, "No extract. Press V to view the files.");
  fill("expected", stacked(expected, "Model answer", model), "No one answer is expected.");
}

const stacked = (upper, title, lower) => [...upper, ...(upper.length && lower.length ? [make("h4", {}, title)] : []), ...lower];

function fill(id, parts, otherwise) {
  $(id).replaceChildren(...(parts.length ? parts : [make("p", { className: "nothing" }, otherwise)]));
}

function choice(key, pressed, ...children) {
  const button = make("button", { ariaPressed: String(pressed) }, kbd(key), ...children);
  button.dataset.key = key;
  return button;
}

function drawMarking() {
  const [queue, shown] = [state.queue, row()];
  const how = shown.byHand ? "by hand" : shown.accepted ? "method accepted" : "automatic";
  $("marks").textContent = shown.marks ?? "–";
  $("out-of").textContent = `/ ${queue.outOf}`;
  $("how").textContent = shown.marks === null ? "not marked yet" : how;
  $("marker-notes").textContent = queue.markerNotes;
  $("own-comment").textContent = shown.text;

  $("levels").replaceChildren(
    ...Object.entries(queue.levels).map(([key, level]) =>
      choice(key, shown.level === key, make("span", {}, level.text), make("b", {}, String(level.marks))),
    ),
  );
  const comments = COMMENT_KEYS.filter((key) => queue.comments[key]).map((key) =>
    choice(key, shown.comments.includes(key), make("span", {}, queue.comments[key])),
  );
  fill("comments", comments, "Keep a comment, and it gets a key.");

  $("accept").hidden = !["wrong", "review"].includes(shown.verdict);
  $("accept").lastElementChild.textContent = shown.accepted ? "Stop accepting this method" : "Accept this method";
  $("clear").hidden = !shown.byHand;
  $("split").lastElementChild.textContent = state.split ? "Group identical findings" : "One student at a time";
}
