// Above the chart: the figures, what the critical path is made of, and the forecasts.

const HANDOVERS = {
  blocker: "blocker",
  slot: "slot",
  files: "shared file",
  order: "landing order",
  base: "landing",
  held: "hold",
};

function showFigures() {
  document.title = `${run.title} · huntaway`;
  byId("title").textContent = run.title;
  const dates = run.epoch === null ? "" : ` · ${moment(0)} to ${moment(LENGTH)}`;
  byId("subtitle").textContent = run.subtitle + dates;
  const finished = run.tickets.filter((ticket) => ticket.stage === "finished").length;
  const goesOn = run.tickets.some((ticket) => ticket.is_open);
  // The close of a milestone may follow days after its last ticket.
  const took = goesOn ? run.length : (run.path.at(-1)?.end ?? run.length);
  const figures = {
    [goesOn ? "So far" : "Took"]: duration(took),
    Finished: `${finished} of ${run.tickets.length}`,
    Questions: String(run.questions.length),
    Faults: String(faults.length),
    Cost: run.costs.length ? money(costOf(run)) : "unknown",
  };
  for (const [name, value] of Object.entries(figures)) {
    byId("figures").append(element("div", "", element("dt", "", name), element("dd", "", value)));
  }
}

function verdictOnPath(total, times) {
  if (!legs.length) return "No ticket is on the board yet.";
  const links = Object.entries(HANDOVERS)
    .map(([kind, noun]) => [legs.filter((leg) => leg.frees === kind).length, noun])
    .filter(([count]) => count)
    .sort(([one], [other]) => other - one)
    .map(([count, noun]) => counted(count, noun));
  const through = counted(new Set(legs.map((leg) => leg.ticket)).size, "ticket");
  const linked = links.length ? `, linked by ${new Intl.ListFormat("en-GB").format(links)}` : "";
  const user = times.user ? ` It waits ${duration(times.user)} for you.` : "";
  const [first] = legs;
  const late = first.start > LENGTH / 20 ? ` It begins when ${first.ticket} comes on the board, at ${moment(first.start)}.` : "";
  return `${duration(total)} through ${through}${linked}.${user}${late}`;
}

function showCriticalPath() {
  const total = sum(run.path, lasting);
  const times = timeByKind(run.path);
  byId("verdict").textContent = verdictOnPath(total, times);
  for (const [kind, time] of Object.entries(times)) {
    const percent = total ? Math.round((100 * time) / total) : 0;
    const share = percent > 0 && element("b", "", `${percent}%`);
    byId("legend").append(element("li", "", swatch(kind), KINDS[kind], share));
    if (!percent) continue;
    const part = byId("shares").appendChild(element("div", kind));
    part.style.flex = `${time} 1 0`;
    part.title = `${KINDS[kind]}: ${duration(time)}`;
  }
}

function isMet({ band: [early, , late], finish }) {
  return finish !== null && early <= finish && finish <= late;
}

function outcomeOf(forecast) {
  const [, median, late] = forecast.band;
  if (forecast.finish === null) {
    return LENGTH > late ? element("td", "missed", "Not finished, and past the band") : element("td", "soft", "Not finished yet");
  }
  const off = forecast.finish - median;
  const words = `${duration(Math.abs(off))} ${off < 0 ? "earlier" : "later"}`;
  return isMet(forecast) ? element("td", "", `${words}, within the band`) : element("td", "missed", `${words}, outside the band`);
}

/** Those of one milestone, or with no slug, of all together. */
function showForecasts(slug) {
  const forecasts = run.forecasts.filter((forecast) => forecast.slug === slug);
  byId("forecasts").hidden = !forecasts.length;
  const times = forecasts.flatMap((forecast) => [...forecast.band, forecast.finish ?? LENGTH]);
  const scale = [Math.min(...times) - 1, Math.max(...times) + 1];
  const rows = forecasts.map((forecast) => {
    const [early, median, late] = forecast.band;
    const plot = [
      place(element("span", "band plan"), early, late, ...scale),
      place(element("span", "median build"), median, undefined, ...scale),
      forecast.finish !== null && place(element("span", "finish"), forecast.finish, undefined, ...scale),
    ];
    return element("tr", "", [
      element("td", "", moment(forecast.at), forecast.assumes && element("span", "soft", " on assumptions")),
      element("td", "", moment(median)),
      element("td", "", `${moment(early)} to ${moment(late)}`),
      element("td", "plot", plot),
      outcomeOf(forecast),
    ]);
  });
  byId("forecast-rows").replaceChildren(...rows);
  const due = forecasts.filter((forecast) => forecast.finish !== null);
  byId("forecast-verdict").textContent = due.length
    ? `The work finished at ${moment(due.at(-1).finish)}. ${due.filter(isMet).length} of ${counted(due.length, "forecast")} had that in the band.`
    : "The work goes on.";
}
