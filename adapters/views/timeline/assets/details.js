// What the side panel says about each thing in the chart. Each function gives its nodes.

// A message that ends one stage arrives a moment before the next one begins.
const NEAR = 2 * SECOND;

const paragraph = (...children) => element("p", "", ...children);
const aside = (text) => element("p", "soft", text);

function section(title, entries) {
  return entries.length ? [element("h3", "", title), element("ol", "", entries)] : [];
}

function linkTo(id, time) {
  const ticket = tickets.get(id);
  if (!ticket) return id;
  const link = element("button", "link", `${id} ${ticket.title}`);
  link.addEventListener("click", () => reveal(ticket, time));
  return link;
}

function messagesIn(ticket, start, end) {
  return ticket.messages
    .filter(([at]) => start <= at && at <= end)
    .map(([at, ...places]) => {
      const [sender, to, kind, text] = places.map((index) => run.texts[index]);
      const route = element("span", "soft", `${clock(at, true)}${sender && ` · ${sender} → ${to}`}`);
      return element("li", "message", element("b", "", kind), route, text && element("pre", "", text));
    });
}

function noteEntry(note) {
  const words = element("p", note.is_fault ? "missed" : "", note.text);
  return element("li", "", element("span", "soft", moment(note.at, true)), words);
}

function answerTo({ answer }) {
  if (answer === null) return aside("It is still open.");
  return answer ? paragraph("Answer: ", element("b", "", answer)) : aside("It was withdrawn.");
}

function questionEntry(question) {
  return element("li", "", element("span", "soft", period(question)), paragraph(question.text), answerTo(question));
}

function timeEntries(spans) {
  return Object.entries(timeByKind(spans))
    .filter(([, time]) => time)
    .map(([kind, time]) => element("li", "", swatch(kind), `${KINDS[kind]} `, element("span", "soft", duration(time))));
}

function aboutBar(ticket, bar) {
  const { start, end } = bar;
  const critical = sum(ticket.legs, (leg) => Math.max(Math.min(leg.end, end) - Math.max(leg.start, start), 0));
  const cost = costOf({ costs: ticket.costs.filter(({ at }) => start < at && at <= end) });
  const messages = messagesIn(ticket, start, end);
  const isGone = !ticket.messages.length && ticket.began < LENGTH;
  return [
    element("h2", "", swatch(bar.kind), bar.label),
    paragraph(`${ticket.id} ${ticket.title}`),
    aside(period(bar) + (cost ? ` · ${money(cost)}` : "")),
    critical > 0 && aside(critical === end - start ? "On the critical path" : `${duration(critical)} of it is on the critical path`),
    ...section("It waited for", bar.causes.map((id) => element("li", "", linkTo(id, end)))),
    ...section("Questions", ticket.questions.filter((asked) => asked.start < end && start < asked.end).map(questionEntry)),
    ...section("Events", ticket.notes.filter(({ at }) => start <= at && at <= end).map(noteEntry)),
    ...section(counted(messages.length, "message"), messages),
    !messages.length && aside(isGone ? "Its messages are no longer kept." : "No message about it was sent meanwhile."),
  ];
}

function aboutTicket(ticket) {
  const cost = ticket.costs.length > 0 && money(costOf(ticket));
  return [
    element("h2", "", `${ticket.id} ${ticket.title}`),
    aside([ticket.slug, ticket.stage.replaceAll("_", " "), cost].filter(Boolean).join(" · ")),
    ...section("Where its time went", timeEntries(ticket.bars)),
    ...section("Questions", ticket.questions.map(questionEntry)),
    ...section("Events", ticket.notes.map(noteEntry)),
    ...section("Files", ticket.files.map((file) => element("li", "", file))),
  ];
}

function aboutLeg(leg) {
  const next = legs[legs.indexOf(leg) + 1];
  const freed = next && leg.frees && element("li", "", swatch(leg.frees), `${KINDS[leg.frees]}: `, linkTo(next.ticket, leg.end + 1));
  const entries = leg.stretches.map((stretch) =>
    element("li", "", swatch(stretch.kind), `${stretch.label} `, element("span", "soft", duration(lasting(stretch)))),
  );
  return [
    element("h2", "", "On the critical path"),
    paragraph(linkTo(leg.ticket, leg.end)),
    aside(period(leg)),
    ...section("It held up", freed ? [freed] : []),
    ...section("Stages and waits", entries),
  ];
}

const TRAIN_STEPS = { building: "Building", verifying: "Verifying", "finding-fault": "Finding the fault", merging: "Merging" };

function aboutTrain(train) {
  const steps = train.steps.map(([at, doing], index) => {
    const until = train.steps[index + 1]?.[0] ?? train.end;
    return element("li", "", `${TRAIN_STEPS[doing]} `, element("span", "soft", duration(until - at)));
  });
  return [
    element("h2", "", swatch("land"), `Train ${train.number}`),
    aside(period(train)),
    ...(train.ends?.map((end) => paragraph(end)) ?? [aside("It is still under way.")]),
    ...section(counted(train.tickets.length, "ticket"), train.tickets.map((id) => element("li", "", linkTo(id, train.end)))),
    ...section("What it did", steps),
  ];
}

function aboutQuestion(question) {
  const ticket = tickets.get(question.ticket);
  const messages = ticket ? messagesIn(ticket, question.start - NEAR, question.end + NEAR) : [];
  return [
    element("h2", "", swatch("user"), "A question for you"),
    paragraph(ticket ? linkTo(ticket.id, question.end) : question.slug),
    aside(period(question)),
    paragraph(question.text),
    answerTo(question),
    ...section("Choices", question.choices.map((choice) => element("li", "", choice))),
    ...section(counted(messages.length, "message"), messages),
  ];
}

function aboutFault(fault) {
  const ticket = tickets.get(fault.ticket);
  const messages = ticket ? messagesIn(ticket, fault.at - NEAR, fault.at + NEAR) : [];
  return [
    element("h2", "", "A fault"),
    ticket && paragraph(linkTo(ticket.id, fault.at)),
    element("ol", "", noteEntry(fault)),
    ...section("Messages at that moment", messages),
  ];
}

function aboutGap(gap) {
  return [element("h2", "", gap.text), aside(gap.end > gap.start ? period(gap) : moment(gap.start, true))];
}
