// What each key does. Every button on the page is a key too.

import { counted, get, post, say } from "./base.js";
import * as dialogs from "./dialogs.js";
import { draw } from "./draw.js";
import { COMMENT_KEYS, card, group, groups, position, row, setQueue, state } from "./state.js";

const LOOK_AHEAD = 3;
const main = document.querySelector("main"); // keeps the focus, so that up and down scroll it

// Moving

async function show(student) {
  const wanted = state.queue.rows.find((each) => each.number === student);
  try {
    state.card = await card(wanted);
  } catch (error) {
    const none = { places: [], conventions: [], notes: [], extracts: [], files: [], correction: {} };
    state.card = { ...none, explanations: [error.message] };
  }
  if (student !== state.student) main.scrollTop = 0;
  state.student = student;
  draw();
  history.replaceState(null, "", `#${state.queue.id}/${student}`);
  const ahead = row().waiting ? waitingAhead() : groups().slice(position(groups()) + 1);
  for (const [next] of ahead.slice(0, LOOK_AHEAD)) card(next);
}

async function openItem(id, student) {
  setQueue(await get(`items/${id}`), { reorder: true });
  const rows = groups().flat();
  await show((rows.find((r) => r.number === student) ?? rows.find((r) => r.waiting) ?? rows[0]).number);
}

async function load(id = state.queue.id, student = state.student) {
  state.outline = await get("outline");
  state.undo = state.outline.undo;
  const { items } = state.outline;
  const item = items.find((each) => each.id === id) ?? items.find((each) => each.waiting) ?? items[0];
  await openItem(item.id, student);
}

/** Everything after the one at `index`, and then everything before it. */
const around = (list, index) => [...list.slice(index + 1), ...list.slice(0, index)];

const itemIndex = () => state.outline.items.findIndex((item) => item.id === state.queue.id);

function waitingAhead() {
  const all = groups();
  return around(all, position(all)).filter(([first]) => first.waiting);
}

async function nextWaiting() {
  const [rows] = waitingAhead();
  const item = around(state.outline.items, itemIndex()).find((each) => each.waiting);
  if (rows) return show(rows[0].number);
  if (item) return openItem(item.id);
  await show(state.student);
  if (!row().waiting) say("Everything is settled. Press B to write the results.", "lasting");
}

async function stepAnswer(by) {
  const all = groups();
  const rows = all[position(all) + by];
  if (rows) await show(rows[0].number);
}

async function stepItem(by) {
  const item = state.outline.items[itemIndex() + by];
  if (item) await openItem(item.id, state.split ? state.student : undefined);
}

// Changing

/** The page changes only once the server has the change on disk. */
async function send(action) {
  const { queue, undo } = await post(`items/${state.queue.id}`, action);
  setQueue(queue);
  state.undo = undo;
  say("Saved");
}

async function change(action, rows = group()) {
  await send({ ...action, students: Object.fromEntries(rows.map((each) => [each.number, each.seen])) });
}

/** Giving a mark that was awaited moves on. Overriding one stays, to show the result. */
async function settle(action) {
  const { waiting, label } = row();
  const count = group().length;
  await change(action);
  say(`Saved ${row().marks ?? "no mark"} for ${count > 1 ? counted(count, "student") : label}`);
  await (waiting && !row().waiting ? nextWaiting() : show(state.student));
}

async function giveLevel(key) {
  const level = state.queue.levels[key];
  if (level) await settle({ action: "level", key, share: level.share });
}

async function comment(keys, text) {
  await change({ action: "comment", keys, text });
  await show(state.student);
}

async function toggleComment(key) {
  if (!state.queue.comments[key]) return;
  const { comments, text } = row();
  await comment(comments.includes(key) ? comments.filter((each) => each !== key) : [...comments, key], text);
}

async function saveComment(text, keepOn) {
  if (!keepOn) return comment(row().comments, text);
  // The rubric's reply brings fresh rows, but the comment must answer for the ones that were seen.
  const [rows, { comments }] = [group(), row()];
  await send({ action: "rubric", seen: state.queue.rubricSeen, comments: { [keepOn]: text } });
  await change({ action: "comment", keys: [...comments, keepOn], text: "" }, rows);
  await show(state.student);
}

async function saveRubric(edit) {
  await send({ action: "rubric", ...edit });
  await show(state.student);
}

async function correct(correction) {
  say("Marking again…", "lasting");
  await change({ action: "correct", ...correction }, [row()]);
  await load();
  say("Marked again, with the later steps");
}

async function undo() {
  if (!state.undo) return say("Nothing to undo");
  const { number, what } = state.undo;
  const { item, student } = await post(`undo/${number}`);
  await load(item, student);
  say(`Undone: ${what}`);
}

async function toggleNames() {
  await post(`names/${state.outline.hidden ? "show" : "hide"}`);
  await load();
}

async function writeResults() {
  say("Writing results.json, grades.csv and the feedback…", "lasting");
  const { unmarked, unwritten } = await post("refresh");
  if (unwritten) say(`Results written, but the feedback of ${counted(unwritten, "student")} is incomplete.`, "problem");
  else say(`Results written${unmarked ? `, with ${counted(unmarked, "item")} still to mark` : ""}`, "lasting");
}

async function goTo(student) {
  state.split = true;
  await show(student);
}

// Keys

let pending = Promise.resolve();
let running = 0;

/** Tasks run in order. A stale page catches up, and the failure goes to whoever asked. */
function inTurn(task) {
  document.body.ariaBusy = String(++running > 0);
  const result = pending.then(task).catch(async (error) => {
    if (error.stale) await load();
    throw error;
  });
  pending = result.catch(() => {}).then(() => (document.body.ariaBusy = String(--running > 0)));
  return result;
}

const complain = (error) => say(error.message, "problem");
const run = (task) => inTurn(task).catch(complain);

/** What the marker was looking at. A change is dropped if that has gone before its turn comes. */
const showing = () => `${state.queue?.id} ${state.student}`;

const dialog = (open, save) => () => open((...values) => inTurn(() => save(...values)));

const MOVES = [
  ["j ArrowRight", "Next answer", () => stepAnswer(1)],
  ["k ArrowLeft", "Previous answer", () => stepAnswer(-1)],
  ["n", "Next answer that is waiting", nextWaiting],
  ["]", "Next item", () => stepItem(1)],
  ["[", "Previous item", () => stepItem(-1)],
  ["/", "Find a student", dialog(dialogs.findStudent, goTo)],
  ["s", "One student at a time, or grouped", () => ((state.split = !state.split), draw())],
  ["v", "View the files", dialogs.viewFiles],
  ["d", "History", dialogs.showHistory],
  ["h", "Hide or show names", toggleNames],
  ["z", "Undo", undo],
  ["b", "Write results.json, grades.csv and the feedback", () => void writeResults().catch(complain)], // marking goes on
  ["?", "These keys", () => dialogs.showKeys([...CHANGES, ...MOVES].map(described))],
];
const CHANGES = [
  ["1 2 3 4 5 6 7 8 9", "Give a rubric level, and move on", giveLevel],
  [COMMENT_KEYS.join(" "), "Add or remove a kept comment", toggleComment],
  ["c", "Write a comment", dialog(dialogs.writeComment, saveComment)],
  ["m", "Type a mark", dialog(dialogs.typeMark, (marks) => settle({ action: "marks", marks }))],
  ["a", "Accept this method, for later hand-ins too", () => settle({ action: "accept" })],
  ["Backspace", "Back to the automatic mark", () => settle({ action: "clear" })],
  ["Enter", "Keep a mark whose evidence has changed", () => row().flagged && settle({ action: "confirm" })],
  ["f", "Correct a misread file or figure", dialog(dialogs.correctReading, correct)],
  ["l", "Edit the rubric", dialog(dialogs.editRubric, saveRubric)],
];

function described([keys, what]) {
  const names = keys.replace("ArrowRight", "→").replace("ArrowLeft", "←").split(" ");
  return [names.length > 2 ? `${names[0]} … ${names.at(-1)}` : names.join(" "), what];
}

function press(key, repeated) {
  const find = (table) => table.find(([keys]) => keys.split(" ").includes(key))?.[2];
  const [move, changing, seen] = [find(MOVES), find(CHANGES), showing()];
  if (move && !(repeated && (running || key === "z"))) run(() => dialogs.isOpen() || move());
  if (changing && !repeated) run(() => dialogs.isOpen() || seen !== showing() || changing(key));
  return Boolean(move || changing);
}

document.addEventListener("keydown", (event) => {
  const shortcut = (event.ctrlKey || event.metaKey || event.altKey) && !"[]".includes(event.key);
  const activating = event.key === "Enter" && event.target.matches("button");
  if (dialogs.isOpen() || shortcut || activating) return;
  if (press(event.key.length === 1 ? event.key.toLowerCase() : event.key, event.repeat)) event.preventDefault();
});

document.addEventListener("click", (event) => {
  const button = event.target.closest("[data-key], [data-item]");
  if (!button) return;
  if (event.detail) main.focus(); // so that Enter stays a shortcut after a click
  if (button.dataset.item) run(() => openItem(button.dataset.item));
  else press(button.dataset.key, event.detail > 1 && /\d/.test(button.dataset.key));
});

const [item, student] = location.hash.slice(1).split("/");
main.focus();
run(() => load(item, Number(student)));
