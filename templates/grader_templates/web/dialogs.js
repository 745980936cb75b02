// The dialogs. Each takes a `save` function, and stays open, with what was typed, if that fails.

import { $, counted, exhibits, get, kbd, make } from "./base.js";
import { COMMENT_KEYS, group, row, state } from "./state.js";

const dialog = document.querySelector("dialog");
const form = dialog.querySelector("form");

export const isOpen = () => dialog.open;

$("close").onclick = () => dialog.close();
form.onkeydown = (event) => {
  if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
  if (!event.target.matches("textarea, select") || !form.onsubmit) return;
  event.preventDefault();
  form.requestSubmit();
};

function open(title, fields, { save, verb = "Save", wide = false } = {}) {
  $("dialog-title").textContent = title;
  $("fields").replaceChildren(...fields);
  $("problem").textContent = "";
  $("save").hidden = !save;
  $("save").lastElementChild.textContent = verb;
  dialog.className = wide ? "wide" : "";
  form.onsubmit = save && (async (event) => {
    event.preventDefault();
    if ($("save").disabled) return;
    $("save").disabled = true;
    try {
      await save();
      dialog.close();
    } catch (error) {
      $("problem").textContent = error.message;
    } finally {
      $("save").disabled = false;
    }
  });
  dialog.showModal();
  document.activeElement.select?.();
}

const labelled = (text, control) => make("label", {}, make("span", {}, text), control);
const note = (text) => make("p", { className: "nothing" }, text);
const markBox = (value, more) => make("input", { inputMode: "decimal", size: 5, value: value ?? "", ...more });

/** Not <input type=number>, which in some browsers reads 1,5 as 15. */
function markIn(box) {
  const typed = box.value.trim().replace(",", ".");
  if (!/^(\d+\.?\d*|\.\d+)$/.test(typed)) throw new Error(`Type a mark from 0 to ${state.queue.outOf}.`);
  return Number(typed);
}

export function typeMark(save) {
  const box = markBox(row().marks);
  open("Type a mark", [labelled(`Out of ${state.queue.outOf}`, box)], { save: () => save(markIn(box)) });
}

export function writeComment(save) {
  const box = make("textarea", { rows: 5, value: row().text });
  const free = COMMENT_KEYS.find((key) => !(key in state.queue.comments));
  const keep = make("input", { type: "checkbox" });
  const readers = group().length > 1 ? `All ${group().length} students in this group read` : "The student reads";
  const fields = [labelled(`${readers} this. Shift+Enter starts a new line.`, box)];
  if (free) fields.push(make("label", { className: "inline" }, keep, "Keep it for reuse, on the key", kbd(free)));
  open("Write a comment", fields, { save: () => save(box.value, keep.checked && box.value.trim() && free) });
}

export function editRubric(save) {
  const { levels, comments, rubricSeen } = state.queue;
  const textBox = (value, ariaLabel) => make("input", { value: value ?? "", ariaLabel });
  const line = (...parts) => make("div", { className: "inline" }, ...parts);
  const levelBoxes = [..."123456789"].map((key) => [
    key,
    markBox(levels[key]?.marks, { ariaLabel: `Marks for level ${key}` }),
    textBox(levels[key]?.text, `Text of level ${key}`),
  ]);
  const commentBoxes = COMMENT_KEYS.map((key) => [key, textBox(comments[key], `Comment ${key}`)]);
  const column = (title, boxes) =>
    make("div", {}, make("h3", {}, title), ...boxes.map(([key, ...rest]) => line(kbd(key), ...rest)));
  const fields = [
    note("A change reaches everyone who has that level or comment, for this step on every dataset."),
    make("div", { className: "columns" }, column("Levels", levelBoxes), column("Comments", commentBoxes)),
  ];
  open("Edit the rubric", fields, {
    wide: true,
    save() {
      const edit = { seen: rubricSeen, levels: {}, comments: {} };
      for (const [key, marks, text] of levelBoxes) {
        const same = marks.value === String(levels[key]?.marks ?? "") && text.value === (levels[key]?.text ?? "");
        if (!same) edit.levels[key] = { marks: markIn(marks), text: text.value };
      }
      for (const [key, text] of commentBoxes) {
        if (text.value !== (comments[key] ?? "").replaceAll("\n", "")) edit.comments[key] = text.value;
      }
      return save(edit);
    },
  });
}

/** A list of the hand-in's files, and a view that follows it. */
function fileChooser(chosen, none) {
  const options = state.card.files.map((name, index) => new Option(name, index));
  const list = make("select", {}, ...(none ? [new Option(none, "")] : []), ...options);
  list.value = chosen ?? (none ? "" : 0);
  const view = make("div", { className: "view", tabIndex: 0 });
  list.onchange = async () => {
    const file = list.value;
    view.replaceChildren(...(file ? [note("Opening…")] : []));
    if (!file) return;
    const path = `students/${state.student}/files/${file}`;
    const found = await get(path).catch((error) => ({ error }));
    if (file !== list.value) return;
    const { hidden } = state.outline;
    const page = (n) => make("img", { className: "crop", loading: "lazy", alt: `Page ${n}`, src: `api/${path}/pages/${n}` });
    const parts = found.html ? [exhibits(found.html)] : (found.pages ?? []).map(page);
    if (!parts.length) parts.push(note(found.error?.message ?? "Whole pages are not shown while names are hidden."));
    if (!hidden) parts.unshift(make("a", { href: `api/${path}/download`, download: "" }, "Download this file"));
    view.replaceChildren(...parts);
  };
  list.onchange();
  return [list, view];
}

export function viewFiles() {
  const [list, view] = fileChooser(state.card.source);
  open(`Files of ${row().label}`, [labelled("File", list), view], { wide: true });
}

export function correctReading(save) {
  const { file, typed } = state.card.correction;
  const box = make("textarea", { rows: 3, value: typed });
  const [list, view] = fileChooser(file, "None");
  const fields = [
    note(`For ${row().label} only. This item and the later steps are marked again. Leave both empty to remove a correction.`),
    labelled("The answer as the student wrote it", box),
    labelled("Or the file that holds it", list),
    view,
  ];
  open("Correct what was read", fields, {
    verb: "Mark again",
    save: () => save({ typed: box.value, file: list.value ? Number(list.value) : null }),
  });
}

export function findStudent(go) {
  const { rows } = state.queue;
  const box = make("input", { required: true });
  box.setAttribute("list", "students");
  const names = make("datalist", { id: "students" }, ...rows.map((each) => new Option(each.label)));
  open("Find a student", [labelled("Name or id", box), names], {
    verb: "Go",
    save() {
      const typed = box.value.trim().toLowerCase();
      const exact = rows.filter((each) => each.label.toLowerCase() === typed);
      const found = exact.length ? exact : rows.filter((each) => each.label.toLowerCase().includes(typed));
      if (found.length !== 1) throw new Error(`That fits ${counted(found.length, "student")}.`);
      return go(found[0].number);
    },
  });
}

const table = (rows) => make("table", {}, ...rows.map((cells) => make("tr", {}, ...cells.map((cell) => make("td", {}, cell)))));

export async function showHistory() {
  const [own, all] = await Promise.all([get(`students/${state.student}/history`), get("history")]);
  const listed = ({ changes }) =>
    changes.length ? table(changes.map((c) => [new Date(c.time).toLocaleString(), c.who, c.what])) : note("No changes yet.");
  const fields = [make("h3", {}, row().label), listed(own), make("h3", {}, "The class, latest first"), listed(all)];
  open("History", [make("div", { className: "view", tabIndex: 0 }, ...fields)], { wide: true });
}

export function showKeys(keys) {
  open("Keys", [table(keys.map(([names, what]) => [make("span", {}, ...names.split(" ").map(kbd)), what]))]);
}
