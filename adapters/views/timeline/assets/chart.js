// The lanes. Bars are placed in percent, so a zoom changes one width and draws nothing anew.

const SVG = "http://www.w3.org/2000/svg";
const TICK_PIXELS = 84;
const LEG_PIXELS = 30; // with less for each leg, bold links and outlines would bury the bars
const TICK_STEPS = [
  ...[1, 2, 5, 10, 30].map((count) => count * SECOND),
  ...[1, 2, 5, 10, 15, 30].map((count) => count * MINUTE),
  ...[1, 2, 3, 6, 12].map((count) => count * HOUR),
  ...[1, 2, 7, 14, 30, 90, 365].map((count) => count * DAY),
];

const chart = byId("chart");
const axis = element("div", "track");

// For each button of the chart: its time, its words, and what the panel says about it.
const spots = new WeakMap();

function spot(className, label, start, end, about) {
  const button = element("button", className);
  button.tabIndex = -1;
  button.setAttribute("aria-label", label);
  spots.set(button, { start, end: end ?? start, about });
  return start === undefined ? button : place(button, start, end);
}

function lane(name, marks) {
  const track = element("div", "track");
  for (const mark of marks) track.append(mark);
  return element("div", "lane", name, track);
}

function topLane(name, figure, marks) {
  return lane(element("div", "name", element("span", "words", name), element("span", "soft", figure)), marks);
}

const firstLine = (text) => text.split("\n", 1)[0];

function faultMark(fault) {
  return spot("mark", `Fault: ${firstLine(fault.text)}`, fault.at, undefined, () => aboutFault(fault));
}

function trainBar(train) {
  const label = `Train ${train.number}: ${train.ends?.join("; ") ?? train.tickets.join(", ")}`;
  return spot(`bar train land${train.is_fault ? " failed" : ""}`, label, train.start, train.end, () => aboutTrain(train));
}

function ticketLane(ticket) {
  const name = spot("name", `${ticket.id} ${ticket.title}`, undefined, undefined, () => aboutTicket(ticket));
  name.append(element("span", "id", ticket.id), element("span", "words", ticket.title));
  if (ticket.costs.length) name.append(element("span", "soft", money(costOf(ticket))));
  const bars = ticket.bars.map((bar) => {
    const label = `${ticket.id}: ${bar.label}, ${duration(lasting(bar))}`;
    return spot(`bar ${classesOf(bar.kind)}`, label, bar.start, bar.end, () => aboutBar(ticket, bar));
  });
  const outlines = ticket.legs.map((leg) => place(element("div", "outline"), leg.start, leg.end));
  const made = lane(name, [...bars, ...outlines, ...ticket.notes.filter((note) => note.is_fault).map(faultMark)]);
  made.classList.toggle("is-critical", ticket.legs.length > 0);
  made.dataset.ticket = ticket.id;
  return made;
}

function costCurve() {
  const total = costOf(run);
  let spent = 0;
  const steps = run.costs.map(({ at, usd }) => `H${(1000 * at) / LENGTH}V${100 - (100 * (spent += usd)) / total}`);
  const curve = document.createElementNS(SVG, "svg");
  curve.setAttribute("class", "blocker");
  curve.setAttribute("viewBox", "0 0 1000 100");
  curve.setAttribute("preserveAspectRatio", "none");
  curve.appendChild(document.createElementNS(SVG, "path")).setAttribute("d", `M0 100${steps.join("")}H1000V100Z`);
  return curve;
}

function drawTop() {
  const legBars = legs.map((leg) => {
    const label = `Critical path: ${leg.ticket}, ${duration(lasting(leg))}`;
    return spot("bar leg", label, leg.start, leg.end, () => aboutLeg(leg));
  });
  const questions = run.questions.map((asked) =>
    spot("bar question user", `Question: ${firstLine(asked.text)}`, asked.start, asked.end, () => aboutQuestion(asked)),
  );
  const gaps = run.gaps.map((gap) => spot("bar other", gap.text, gap.start, gap.end, () => aboutGap(gap)));
  byId("top").append(
    element("div", "lane axis", element("div", "name"), axis),
    topLane("Critical path", duration(sum(legs, lasting)), legBars),
    topLane("Your questions", String(questions.length), questions),
    topLane(gaps.length ? "Faults and downtime" : "Faults", String(faults.length), [...gaps, ...faults.map(faultMark)]),
  );
  if (run.trains.length) byId("top").append(topLane("Trains", String(run.trains.length), run.trains.map(trainBar)));
  if (run.costs.length) byId("top").append(topLane("Cost so far", money(costOf(run)), [costCurve()]));
}

/** A leg bears its ticket's number where that fits, and a crowded path is drawn faintly. */
function fitLegs() {
  const pixels = axis.clientWidth / LENGTH;
  chart.classList.toggle("crowded", axis.clientWidth < LEG_PIXELS * legs.length);
  byId("top").querySelectorAll(".leg").forEach((bar, index) => {
    const leg = legs[index];
    bar.textContent = lasting(leg) * pixels > 8 + 7 * leg.ticket.length ? leg.ticket : "";
  });
}

function tickLabel(time, step) {
  const words = clock(time, step < MINUTE);
  if (run.epoch === null) return step < HOUR ? words : `${time / HOUR} h`;
  return step >= DAY || words === "00:00" ? dayOf(time) : words;
}

/** Only for the part that is in view. */
function drawTicks() {
  const perPixel = LENGTH / Math.max(axis.clientWidth, 1);
  const step = TICK_STEPS.find((each) => each >= TICK_PIXELS * perPixel) ?? TICK_STEPS.at(-1);
  const from = chart.scrollLeft * perPixel;
  const to = Math.min(from + chart.clientWidth * perPixel, LENGTH);
  const shift = run.epoch === null ? 0 : run.epoch - new Date(run.epoch + from).getTimezoneOffset() * MINUTE;
  const times = [];
  for (let time = Math.floor((from + shift) / step) * step - shift; time <= to; time += step) {
    if (time >= 0) times.push(time);
  }
  axis.replaceChildren(...times.map((time) => place(element("div", "tick", tickLabel(time, step)), time)));
  const gaps = run.gaps.map((gap) => place(element("div", "gap"), gap.start, gap.end));
  byId("grid").replaceChildren(...times.map((time) => place(element("div"), time)), ...gaps);
}

/** Shows these tickets in this order, and joins the legs of the critical path among them. */
function drawLanes(shown) {
  const lanes = document.createDocumentFragment();
  for (const ticket of shown) lanes.append((ticket.lane ??= ticketLane(ticket)));
  byId("lanes").replaceChildren(shown.length ? lanes : element("p", "empty", "No ticket to show."));
  const rows = new Map(shown.map((ticket, row) => [ticket.id, row + 0.5]));
  const links = legs.slice(1).flatMap((leg, index) => {
    const ends = [rows.get(legs[index].ticket), rows.get(leg.ticket)];
    if (ends.includes(undefined)) return [];
    const link = place(element("div"), leg.start);
    link.style.top = `${(100 * Math.min(...ends)) / shown.length}%`;
    link.style.height = `${(100 * Math.abs(ends[0] - ends[1])) / shown.length}%`;
    return [link];
  });
  byId("links").replaceChildren(...links);
}
