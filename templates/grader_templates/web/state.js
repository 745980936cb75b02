// Where the marker is in the class, and how its answers are grouped.

import { exhibits, get, make } from "./base.js";

export const COMMENT_KEYS = [..."qwertyuiop"];
const VERDICT_ORDER = ["review", "wrong", "missing", "follow_through", "correct"];

export const state = {
  outline: null, // the assignment's items, and what each has waiting
  queue: null, // the open item: its rubric, and a row for each student
  order: [], // student numbers, fixed while the item is open so that "back" goes back
  student: null,
  card: null,
  split: false, // identical findings are shown one student at a time
  undo: null,
};

export const row = () => state.queue.rows.find((each) => each.number === state.student);

export function groups() {
  const rows = new Map(state.queue.rows.map((each) => [each.number, each]));
  const ordered = state.order.map((number) => rows.get(number)).filter(Boolean);
  return [...Map.groupBy(ordered, (each) => (state.split ? each.number : each.group)).values()];
}

export const position = (all) => all.findIndex((rows) => rows.some((r) => r.number === state.student));

export function group() {
  const all = groups();
  return all[position(all)];
}

export function setQueue(queue, { reorder = false } = {}) {
  state.queue = queue;
  const item = state.outline.items.find((each) => each.id === queue.id);
  item.waiting = queue.rows.filter((each) => each.waiting).length;
  item.needsPerson = queue.rows.filter((each) => each.needsPerson).length;
  if (!reorder) return;
  const sizes = Map.groupBy(queue.rows, (each) => each.group);
  const names = new Intl.Collator(undefined, { numeric: true });
  const rank = (each) => (each.flagged ? -1 : VERDICT_ORDER.indexOf(each.verdict));
  const size = (each) => sizes.get(each.group).length;
  state.order = queue.rows
    .toSorted((a, b) => rank(a) - rank(b) || size(b) - size(a) || names.compare(a.label, b.label))
    .map((each) => each.number);
}

function cropped(src) {
  const picture = make("img", { className: "crop", alt: "Cut from the hand-in", src });
  picture.onerror = () => (picture.alt = "This part of the hand-in cannot be shown. Press V to view the files.");
  return picture;
}

/** The first rows of a table file, filled in when they arrive. */
function previewed(path) {
  const place = make("div");
  const fill = ({ html }) => place.append(html ? exhibits(html) : "Press V to view this file.");
  get(path).then(fill, (error) => place.append(error.message));
  return place;
}

const cards = new Map();
const CARDS_KEPT = 20;

/** A student's card, with its extracts already loading. */
export function card(of) {
  const path = `students/${of.number}/items/${state.queue.id}`;
  const key = `${path} ${of.shows}`;
  if (!cards.has(key)) {
    const loading = get(path).then((loaded) => ({
      ...loaded,
      extracts: loaded.crops.length
        ? loaded.crops.map((crop) => cropped(`api/${path}/crops/${crop}?${of.shows}`))
        : loaded.source === null ? [] : [previewed(`students/${of.number}/files/${loaded.source}`)],
    }));
    loading.catch(() => cards.delete(key));
    cards.set(key, loading);
    if (cards.size > CARDS_KEPT) cards.delete(cards.keys().next().value);
  }
  return cards.get(key);
}
