// Draws the profile that the page holds. Names from the user's program only ever become text nodes.

const source = document.getElementById("data").textContent;
const { program, ranks, sites } = JSON.parse(source);

const PARTS = ["computing", "communicating", "waiting"];
const MOST_COLUMNS = 512;
const MOST_CELLS = 256;
const MOST_ROWS = 25;

const sum = (items, value) => items.reduce((total, item) => total + value(item), 0);
const most = (items, value) => items.reduce((best, item) => Math.max(best, value(item)), 0);
const count = (number) => number.toLocaleString("en");
const plural = (number, noun) => `${count(number)} ${noun}${number === 1 ? "" : "s"}`;
const percent = (part, whole) => `${whole ? ((100 * part) / whole).toFixed(1) : 0}%`;
const span = (first, last) => (first === last ? `rank ${first}` : `ranks ${first} to ${last}`);

function scaled(value, step, units) {
  const power = Math.min(units.length - 1, Math.floor(Math.log2(Math.max(value, 1)) / Math.log2(step)));
  const number = value / step ** power;
  return `${number >= 100 ? Math.round(number) : Number(number.toPrecision(3))} ${units[power]}`;
}

const time = (ns) => scaled(ns, 1000, ["ns", "µs", "ms", "s"]);
const size = (bytes) => scaled(bytes, 1024, ["B", "KiB", "MiB", "GiB", "TiB"]);

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function show(id, ...children) {
  document.getElementById(id).replaceChildren(...children);
}

function piece(part, dimension, share) {
  const made = element("div", { className: part });
  made.style[dimension] = `${100 * share}%`;
  return made;
}

/** `shares` maps parts to their lengths, as fractions of the bar. */
function bar(shares) {
  const pieces = Object.entries(shares).map(([part, share]) => piece(part, "width", share));
  return element("div", { className: "bar" }, ...pieces);
}

/** A column is a heading, a function from a row to its cell, and perhaps a class. */
function table(rows, columns, whenEmpty) {
  if (rows.length === 0) return whenEmpty;
  const line = (tag, content) =>
    element("tr", {}, ...columns.map((each) => element(tag, { className: each[2] ?? "" }, content(each))));
  const body = rows.map((row) => line("td", ([, cell]) => cell(row)));
  return element(
    "table",
    {},
    line("th", ([heading]) => heading),
    ...body,
  );
}

/** How many neighbouring ranks share a place, so that there are at most `room` places. */
const groupSize = (room) => Math.ceil(ranks.length / room);

function drawTime() {
  const total = (group, part) => sum(group, (rank) => rank[`${part}_ns`]);
  const whole = (group) => sum(PARTS, (part) => total(group, part));
  const key = (part) =>
    element(
      "span",
      { className: "key" },
      element("span", { className: `swatch ${part}` }),
      `${part} ${percent(total(ranks, part), whole(ranks))}`,
    );
  show("legend", ...PARTS.map(key));

  const step = groupSize(MOST_COLUMNS);
  const longest = most(ranks, (rank) => whole([rank]));
  const columns = [];
  for (let first = 0; first < ranks.length; first += step) {
    const group = ranks.slice(first, first + step);
    const mean = (part) => total(group, part) / group.length;
    const lines = PARTS.map((part) => `${part} ${time(mean(part))}`);
    const title = [`${span(first, group.at(-1).rank)} on ${group[0].host}`, ...lines].join("\n");
    const pieces = PARTS.map((part) => piece(part, "height", mean(part) / longest));
    columns.push(element("div", { className: "column", title }, ...pieces));
  }
  const few = ranks.length <= 16 ? "few" : "";
  const last = ranks.length - 1;
  const marks = few ? ranks.map(({ rank }) => rank) : [0, 1, 2, 3, 4].map((i) => Math.round((i * last) / 4));
  const labels = marks.map((rank) => element("span", {}, rank === 0 ? "rank 0" : `${rank}`));
  show(
    "time",
    element("div", { className: `columns ${few}` }, ...columns),
    element("div", { className: `axis ${few}` }, ...labels),
  );
}

function drawCulprits() {
  const culprits = ranks.map(({ rank }) => ({ rank, caused: 0, waiters: 0 }));
  for (const peer of ranks.flatMap(({ peers }) => peers).filter((each) => each.waiting_ns > 0)) {
    culprits[peer.rank].caused += peer.waiting_ns;
    culprits[peer.rank].waiters++;
  }
  const worst = culprits
    .filter(({ caused }) => caused > 0)
    .sort((a, b) => b.caused - a.caused)
    .slice(0, 8);
  const waiting = sum(ranks, (rank) => rank.waiting_ns);
  show(
    "culprits",
    table(
      worst,
      [
        ["Rank", (row) => `${row.rank}`],
        ["", (row) => bar({ waiting: row.caused / worst[0].caused }), "gauge"],
        ["Time", (row) => time(row.caused)],
        ["Waiters", (row) => count(row.waiters)],
      ],
      "No rank waited for another in particular.",
    ),
  );
  if (worst.length > 0) {
    const share = percent(
      waiting,
      sum(ranks, (rank) => rank.ns),
    );
    show(
      "verdict",
      `Ranks wait for ${share} of their time, and for rank ${worst[0].rank} most: `,
      `${percent(worst[0].caused, waiting)} of that.`,
    );
  }
}

function drawTraffic() {
  const step = groupSize(MOST_CELLS);
  const side = Math.ceil(ranks.length / step);
  const cells = new Float64Array(side * side);
  const cell = (from, to) => Math.floor(from / step) * side + Math.floor(to / step);
  for (const { rank, peers } of ranks) {
    for (const peer of peers) {
      cells[cell(rank, peer.rank)] += peer.sent;
      cells[cell(peer.rank, rank)] += peer.fetched;
    }
  }
  const heaviest = most(cells, (bytes) => bytes);
  if (heaviest === 0) return show("traffic", "No such call moved any bytes.");

  const canvas = element("canvas", {
    width: side,
    height: side,
    role: "img",
    ariaLabel: "Bytes between ranks",
  });
  const pen = canvas.getContext("2d");
  cells.forEach((bytes, index) => {
    if (bytes === 0) return;
    const heat = Math.sqrt(bytes / heaviest);
    pen.fillStyle = `rgb(50 116 201 / ${0.2 + 0.8 * heat})`;
    pen.fillRect(index % side, Math.floor(index / side), 1, 1);
  });
  const scale = `Senders are rows. The strongest blue is ${size(heaviest)}.`;
  const caption = element("p", { className: "note" }, scale);
  const name = (place) => span(place * step, Math.min((place + 1) * step, ranks.length) - 1);
  const place = (offset) => Math.max(0, Math.min(side - 1, Math.floor((offset / canvas.clientWidth) * side)));
  canvas.onpointermove = ({ offsetX, offsetY }) => {
    const [from, to] = [place(offsetY), place(offsetX)];
    caption.textContent = `From ${name(from)} to ${name(to)}: ${size(cells[from * side + to])}`;
  };
  canvas.onpointerleave = () => caption.replaceChildren(scale);
  show("traffic", element("div", { className: "map" }, canvas), caption);
}

function drawSizes() {
  const classes = Array.from({ length: most(ranks, ({ sizes }) => sizes.length) }, (_, bits) => ({
    label: bits < 2 ? size(bits) : `from ${size(2 ** (bits - 1))}`,
    messages: sum(ranks, ({ sizes }) => sizes[bits] ?? 0),
  })).filter(({ messages }) => messages > 0);
  const commonest = most(classes, ({ messages }) => messages);
  show(
    "sizes",
    table(
      classes,
      [
        ["Size", (row) => row.label],
        ["", (row) => bar({ communicating: row.messages / commonest }), "gauge"],
        ["Messages", (row) => count(row.messages)],
      ],
      "Nothing was sent.",
    ),
  );
}

function drawSites() {
  // One line of source may have several addresses, as when a loop is unrolled.
  const lines = new Map();
  for (const call of ranks.flatMap(({ calls }) => calls)) {
    const site = sites[call.site];
    const key = `${site.function} ${site.location}`;
    if (!lines.has(key)) lines.set(key, { ...site, count: 0, bytes: 0, ns: 0, waiting_ns: 0 });
    for (const field of ["count", "bytes", "ns", "waiting_ns"]) lines.get(key)[field] += call[field];
  }
  const rows = [...lines.values()].sort((a, b) => b.ns - a.ns).slice(0, MOST_ROWS);
  const gauge = ({ ns, waiting_ns }) =>
    bar({ communicating: (ns - waiting_ns) / rows[0].ns, waiting: waiting_ns / rows[0].ns });
  show(
    "sites",
    table(
      rows,
      [
        ["Call", (row) => row.function, "text"],
        ["Place", (row) => row.location, "text"],
        ["", gauge, "gauge"],
        ["Time", (row) => time(row.ns)],
        ["Waiting", (row) => percent(row.waiting_ns, row.ns)],
        ["Calls", (row) => count(row.count)],
        ["Bytes", (row) => (row.bytes ? size(row.bytes) : "")],
      ],
      "The program made no call that communicates.",
    ),
  );
}

document.title = `${program}: Dunlin profile`;
show("title", program);
show(
  "facts",
  `${plural(ranks.length, "rank")} on ${plural(new Set(ranks.map(({ host }) => host)).size, "host")}, `,
  `for ${time(most(ranks, ({ ns }) => ns))}`,
);
document.getElementById("download").href = URL.createObjectURL(
  new Blob([source], { type: "application/json" }),
);
drawTime();
drawCulprits();
drawTraffic();
drawSizes();
drawSites();
