"use strict";
// The content, and the words for its times. Text reaches the page only as text nodes.

const byId = (id) => document.getElementById(id);
const run = JSON.parse(byId("content").textContent);

const SECOND = 1000;
const MINUTE = 60 * SECOND;
const HOUR = 60 * MINUTE;
const DAY = 24 * HOUR;
const LENGTH = Math.max(run.length, 1);

const WORK = { plan: "Plan", build: "Build", verify: "Verify", review: "Review", land: "Land", ci: "CI", other: "Other" };
const WAITS = {
  user: "You",
  blocker: "Blocker",
  slot: "Slot",
  files: "Files",
  order: "Landing order",
  base: "Landing queue",
  held: "Held",
};
const KINDS = { ...WORK, ...WAITS };

const sum = (items, amount) => items.reduce((total, item) => total + amount(item), 0);
const lasting = ({ start, end }) => end - start;
const counted = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
const money = (usd) => usd.toLocaleString("en", { style: "currency", currency: "USD" });
const twoDigits = (number) => String(Math.floor(number)).padStart(2, "0");
const classesOf = (kind) => (kind in WAITS ? `${kind} wait` : kind);

const tickets = new Map(run.tickets.map((ticket) => [ticket.id, ticket]));
for (const ticket of run.tickets) {
  ticket.bars = ticket.bars.map(([start, end, kind, label, causes]) => ({ start, end, kind, label, causes }));
  ticket.began = ticket.bars.find((bar) => bar.kind in WORK && bar.kind !== "other")?.start ?? LENGTH;
  Object.assign(ticket, { notes: [], questions: [], costs: [], legs: [] });
}
for (const list of ["notes", "questions", "costs"]) {
  for (const entry of run[list]) tickets.get(entry.ticket)?.[list].push(entry);
}
const faults = run.notes.filter((note) => note.is_fault);
const costOf = ({ costs }) => sum(costs, (cost) => cost.usd);

// A leg is as much of the critical path as lies in one lane without a break.
const legs = [];
for (const stretch of run.path) {
  if (legs.at(-1)?.ticket !== stretch.ticket) {
    legs.push({ ticket: stretch.ticket, start: stretch.start, stretches: [] });
    tickets.get(stretch.ticket).legs.push(legs.at(-1));
  }
  Object.assign(legs.at(-1), { end: stretch.end, frees: stretch.frees }).stretches.push(stretch);
}

function element(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children.flat().filter(Boolean));
  return made;
}

function swatch(kind) {
  return element("span", `swatch ${classesOf(kind)}`);
}

/** Lays a node over a range of its parent, which spans the times `from` to `to`. */
function place(node, start, end, from = 0, to = LENGTH) {
  node.style.left = `${(100 * (start - from)) / (to - from)}%`;
  if (end !== undefined) node.style.width = `${(100 * (end - start)) / (to - from)}%`;
  return node;
}

function duration(time) {
  if (time < SECOND) return `${time} ms`;
  if (time < MINUTE) return `${Math.floor(time / SECOND)} s`;
  const minutes = Math.round(time / MINUTE);
  return minutes < 60 ? `${minutes} min` : `${Math.floor(minutes / 60)} h ${twoDigits(minutes % 60)} min`;
}

const dayOf = (time) => new Date(run.epoch + time).toLocaleDateString("en", { month: "short", day: "numeric" });

/** The time of day in a live run, and the time since the start in a simulated one. */
function clock(time, withSeconds = false) {
  const date = new Date(run.epoch + time);
  const [hours, minutes, seconds] =
    run.epoch === null
      ? [Math.floor(time / HOUR), (time % HOUR) / MINUTE, (time % MINUTE) / SECOND]
      : [twoDigits(date.getHours()), date.getMinutes(), date.getSeconds()];
  return `${hours}:${twoDigits(minutes)}${withSeconds ? `:${twoDigits(seconds)}` : ""}`;
}

function moment(time, withSeconds = false) {
  return `${run.epoch === null ? "" : `${dayOf(time)}, `}${clock(time, withSeconds)}`;
}

function period({ start, end }) {
  const isOneDay = run.epoch === null || dayOf(start) === dayOf(end);
  return `${duration(end - start)}, ${moment(start, true)} to ${(isOneDay ? clock : moment)(end, true)}`;
}

function timeByKind(spans) {
  const times = Object.fromEntries(Object.keys(KINDS).map((kind) => [kind, 0]));
  for (const span of spans) times[span.kind] += lasting(span);
  return times;
}
