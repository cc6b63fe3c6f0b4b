const embedding = JSON.parse(document.getElementById("embedding-data").textContent);
const choice = document.getElementById("colour-by");

const unpack = (text, Type) => new Type(Uint8Array.from(atob(text), (c) => c.charCodeAt(0)).buffer);
// Plotly reads some tags in a name, and decodes these two entities.
const asText = (name) => name.replaceAll("&", "&amp;").replaceAll("<", "&lt;");

const x = unpack(embedding.x, Uint16Array);
const y = unpack(embedding.y, Uint16Array);
const size = Math.max(2, Math.min(8, 330 / Math.sqrt(x.length)));
// WebGL is needed for many cells, but remote desktops often lack it.
const type = x.length > 6000 && document.createElement("canvas").getContext("webgl") ? "scattergl" : "scatter";
const cells = [...x.keys()].slice(0, type === "scatter" ? 15000 : undefined);

function trace(chosen, marker, rest) {
  const at = (values) => chosen.map((cell) => values[cell]);
  return { type, mode: "markers", x: at(x), y: at(y), marker: { size, ...marker }, ...rest };
}

function byName(view) {
  const codes = unpack(view.codes, Uint16Array);
  const members = view.names.map(() => []);
  for (const cell of cells) members[codes[cell]]?.push(cell);
  return view.names.map((name, code) =>
    trace(members[code], { color: view.colours[code], opacity: 0.8 }, { name: asText(name), hoverinfo: "name" }),
  );
}

function byShare(view) {
  const shares = unpack(view.shares, Uint8Array);
  const known = cells.filter((cell) => shares[cell] <= 250);
  const scale = { colorscale: view.scale, cmin: 0, cmax: 1, colorbar: { thickness: 12, len: 0.5, outlinewidth: 0 } };
  return [
    trace(cells.filter((cell) => shares[cell] > 250), { color: "#dfe3e8" }, { hoverinfo: "skip" }),
    trace(known, { color: known.map((cell) => shares[cell] / 250), ...scale }, { hovertemplate: "%{marker.color:.2f}<extra></extra>" }),
  ];
}

function draw() {
  const view = embedding.views[choice.selectedIndex];
  const axis = () => ({ visible: false, range: [-2000, 67535] });
  const layout = {
    xaxis: axis(),
    yaxis: axis(),
    uirevision: "keep the zoom",
    margin: { l: 8, r: 190, t: 28, b: 8 },
    font: { family: getComputedStyle(document.body).fontFamily, color: "#1c2430" },
    showlegend: "names" in view,
    legend: { itemsizing: "constant", uirevision: view.title },
    hoverlabel: { namelength: -1 },
  };
  // Buttons are named one by one, so that none can send the data to a web service.
  const modeBarButtons = [["zoom2d", "pan2d", "resetScale2d", "toImage"]];
  const traces = "names" in view ? byName(view) : byShare(view);
  Plotly.react("embedding", traces, layout, { responsive: true, displaylogo: false, typesetMath: false, modeBarButtons });
}

choice.addEventListener("change", draw);
draw();
