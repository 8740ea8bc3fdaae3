// Filters, zoom, the mouse and the keys.

const DENSE_FROM = 40; // tickets
const ZOOM_STEP = 2;
const MOST_ZOOM = Math.min(Math.max(LENGTH / (20 * SECOND), 8), 4000);
const ORDERS = {
  number: () => 0,
  start: (one, other) => one.began - other.began,
  cost: (one, other) => costOf(other) - costOf(one),
};

const details = byId("details");
let zoom = 1;
let chosen = null; // the button that the panel is about
let current = null; // the one that the keys move from

function matches(ticket, word) {
  if (/^#\d+$/.test(word)) return ticket.id === word;
  return [ticket.id, ticket.title, ...ticket.files].some((text) => text.toLowerCase().includes(word));
}

function applyFilters() {
  const words = byId("filter").value.toLowerCase().split(/\s+/);
  const slug = byId("milestone").value;
  const shown = run.tickets
    .filter((ticket) => !slug || ticket.slug === slug)
    .filter((ticket) => !byId("only-critical").checked || ticket.legs.length)
    .filter((ticket) => words.every((word) => matches(ticket, word)))
    .sort(ORDERS[byId("order").value]);
  chart.classList.toggle("dense", byId("dense").checked);
  drawLanes(shown);
  showForecasts(slug);
  const all = counted(run.tickets.length, "ticket");
  byId("count").textContent = shown.length < run.tickets.length ? `${shown.length} of ${all}` : all;
}

const namesWidth = () => axis.previousSibling.offsetWidth;

/** The time under `x`, in pixels from the left of the tracks, stays where it is. */
function zoomTo(level, x = (chart.clientWidth - namesWidth()) / 2) {
  const share = (chart.scrollLeft + x) / Math.max(axis.clientWidth, 1);
  zoom = Math.min(Math.max(level, 1), MOST_ZOOM);
  byId("sheet").style.width = `calc(var(--label) + (100% - var(--label)) * ${zoom})`;
  chart.scrollLeft = share * axis.clientWidth - x;
  drawTicks();
  fitLegs();
}

/** The bar in focus, or else where the lane in the middle of the view begins its work. */
function timeOfInterest() {
  const { start, end } = spots.get(document.activeElement) ?? {};
  if (start !== undefined) return (start + end) / 2;
  const rows = byId("lanes").children;
  const middle = chart.scrollTop + (chart.clientHeight - byId("top").offsetHeight) / 2;
  return tickets.get(rows[Math.floor(middle / rows[0].offsetHeight)]?.dataset.ticket)?.began;
}

function zoomBy(factor) {
  const x = (timeOfInterest() / LENGTH) * axis.clientWidth - chart.scrollLeft;
  zoomTo(zoom * factor, x >= 0 && x <= chart.clientWidth - namesWidth() ? x : undefined);
}

function moveTo(button) {
  if (!button) return;
  current = button;
  button.focus();
}

function choose(button) {
  chosen?.classList.remove("chosen");
  chosen = button;
  details.hidden = !button;
  if (!button) return;
  button.classList.add("chosen");
  const close = element("button", "close", "×");
  close.setAttribute("aria-label", "Close");
  close.addEventListener("click", closeDetails);
  details.replaceChildren(close, ...spots.get(button).about().filter(Boolean));
  details.scrollTop = 0;
  moveTo(button);
}

function closeDetails() {
  moveTo(chosen);
  choose(null);
}

const startOf = (button) => spots.get(button).start ?? -1;
const buttonsOf = (row) => [...row.querySelectorAll("button")].sort((one, other) => startOf(one) - startOf(other));

function nearest(buttons, time) {
  const distance = (button) => Math.max(startOf(button) - time, time - (spots.get(button).end ?? -1), 0);
  return buttons.reduce((best, button) => (distance(button) < distance(best) ? button : best));
}

/** Opens what a ticket did at a time, also if a filter hid it. */
function reveal(ticket, time) {
  if (!ticket.lane?.isConnected) {
    byId("filter").value = byId("milestone").value = "";
    byId("only-critical").checked = false;
    applyFilters();
  }
  choose(nearest([...ticket.lane.querySelectorAll(".bar")], time));
  chosen.scrollIntoView({ block: "center", inline: "nearest" });
}

function neighbour(key) {
  const rows = [...chart.querySelectorAll(".lane")].filter((row) => row.querySelector("button"));
  if (!spots.has(document.activeElement)) return current?.isConnected ? current : rows[0]?.querySelector("button");
  const row = current.closest(".lane");
  if (key === "ArrowUp" || key === "ArrowDown") {
    const next = rows[rows.indexOf(row) + (key === "ArrowUp" ? -1 : 1)];
    const { start = -1, end = -1 } = spots.get(current);
    return next && nearest(buttonsOf(next), (start + end) / 2);
  }
  const buttons = buttonsOf(row);
  const index = buttons.indexOf(current);
  return buttons[{ ArrowLeft: index - 1, ArrowRight: index + 1, Home: 0, End: buttons.length - 1 }[key]];
}

chart.addEventListener("keydown", (event) => {
  if (event.altKey || event.metaKey || !/^(Arrow\w+|Home|End)$/.test(event.key)) return;
  event.preventDefault();
  const next = neighbour(event.key);
  if (next) (chosen ? choose : moveTo)(next);
});
chart.addEventListener("focusin", ({ target }) => {
  if (spots.has(target)) current = target;
});
chart.addEventListener("click", ({ target }) => {
  const button = target.closest("button");
  if (button) choose(button);
});
chart.addEventListener("mouseover", ({ target }) => {
  const button = target.closest("button");
  if (button) button.title = button.getAttribute("aria-label");
});
chart.addEventListener("scroll", drawTicks, { passive: true });
chart.addEventListener(
  "wheel",
  (event) => {
    if (!event.ctrlKey && !event.metaKey) return;
    event.preventDefault();
    const x = event.clientX - chart.getBoundingClientRect().left - namesWidth();
    zoomTo(zoom * ZOOM_STEP ** (-event.deltaY / 200), Math.max(x, 0));
  },
  { passive: false },
);

const KEYS = {
  "+": () => zoomBy(ZOOM_STEP),
  "=": () => zoomBy(ZOOM_STEP),
  "-": () => zoomBy(1 / ZOOM_STEP),
  0: () => zoomTo(1),
  "/": () => byId("filter").focus(),
  Escape: closeDetails,
};
document.addEventListener("keydown", (event) => {
  const isTyping = event.target.matches("#filter, select");
  if (isTyping || event.ctrlKey || event.metaKey || event.altKey || !Object.hasOwn(KEYS, event.key)) return;
  event.preventDefault();
  KEYS[event.key]();
});
for (const [id, key] of [["zoom-in", "+"], ["zoom-out", "-"], ["zoom-fit", "0"]]) {
  byId(id).addEventListener("click", KEYS[key]);
}
byId("controls").addEventListener("input", applyFilters);
byId("theme").addEventListener("click", () => {
  const { dataset } = document.documentElement;
  const theme = dataset.theme ?? (matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light");
  dataset.theme = theme === "dark" ? "light" : "dark";
});

for (const slug of new Set(run.tickets.map((ticket) => ticket.slug))) byId("milestone").add(new Option(slug, slug));
byId("dense").checked = run.tickets.length >= DENSE_FROM;
showFigures();
showCriticalPath();
drawTop();
applyFilters();
new ResizeObserver(() => zoomTo(zoom)).observe(chart);
