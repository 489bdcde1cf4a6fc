// The map beside the results. It follows the search, and the search follows what is drawn or pressed on it.
import { call } from "../api.js";
import { ImageryTiles } from "../imagery-tiles.js";
import { toast } from "../toast.js";
import * as layers from "./layers.js";
import { onEnter } from "./map-keys.js";
import { drawingTools, zoomTools } from "./map-tools.js";
import { addressOf, events, go } from "./moving.js";

const SETTLE_MS = 300;
const FIT = { padding: [24, 24], maxZoom: 18, animate: false };
const DIGITS = 6;

const map = L.map("map", { maxZoom: 24, preferCanvas: true, zoomControl: false });
const drawing = drawingTools();
const follows = document.getElementById("follow-map");
const found = L.layerGroup().addTo(map);
const around = L.layerGroup().addTo(map);
let data = readData();
let markers = new Map();
let isFitting = false;
let isDrawing = false;
let settling;
let latest = 0;

const api = `/api/v1/projects/${encodeURIComponent(data.project)}`;
const allImagery = new ImageryTiles("", { maxZoom: 24, zIndex: 1 });
const imagery = new ImageryTiles("", { maxZoom: 24, zIndex: 2 });

function readData() {
  return JSON.parse(document.getElementById("map-data").textContent);
}

// The imagery as it was on the day of the best result, so that the map shows what the grid does.
// Other results may lie on ground that was only imaged later, or has no date, so the rest goes underneath.
function showImagery() {
  const { start, end } = data.sought.filters ?? {};
  const day = data.results[0]?.date;
  imagery.setUrl(tilesAddress(start, day ?? end)).addTo(map);

  const leavesSomeOut = day && data.results.some(({ date }) => !date || date > day);
  if (leavesSomeOut) allImagery.setUrl(tilesAddress(start, end)).addTo(map);
  else allImagery.remove();
}

function tilesAddress(start, end) {
  const fields = Object.entries({ start, end, v: data.revision }).filter(([, value]) => value);
  return `${api}/tiles/{z}/{x}/{y}/?${new URLSearchParams(fields)}`;
}

async function show({ inPlace }) {
  data = readData();
  showImagery();
  found.clearLayers();

  const drawn = data.results.map(layers.result);
  markers = new Map(drawn.map(({ item, marker }) => [item, marker]));
  for (const { item, outline, marker } of drawn) {
    found.addLayer(outline).addLayer(marker);
    marker.on({ mouseover: () => point(item), mouseout: () => point(null), click: () => reveal(item) });
  }

  const region = data.sought.filters?.region && layers.region(data.sought.filters.region);
  if (region) found.addLayer(region);
  if (!inPlace) await fit([...drawn.map(({ outline }) => outline), ...(region ? [region] : [])]);
  loadSurroundings();
}

async function fit(shown) {
  const [west, south, east, north] = shown.length ? [] : ((await features({})).bbox ?? [-180, -60, 180, 75]);
  isFitting = true;
  map.fitBounds(shown.length ? L.featureGroup(shown).getBounds() : [[south, west], [north, east]], FIT);
  isFitting = false;
}

async function features(body) {
  try {
    return await call("POST", `${api}/map/`, body);
  } catch (error) {
    // The page already shows what is wrong with a search.
    if (error.status !== 400) toast(error.message);
    return { features: [] };
  }
}

async function loadSurroundings() {
  const turn = ++latest;
  const collection = await features({ ...data.sought, box: map.getBounds().pad(0.1).toBBoxString().split(",") });
  if (turn === latest) around.clearLayers().addLayer(layers.surroundings(collection));
}

function point(item) {
  document.querySelectorAll(".pointed").forEach((element) => element.classList.remove("pointed"));
  [cardOf(item), markers.get(item)?.getElement()].forEach((element) => element?.classList.add("pointed"));
}

function reveal(item) {
  cardOf(item).scrollIntoView({ block: "center", behavior: "smooth" });
  point(item);
}

function cardOf(item) {
  return document.querySelector(`.card[data-item="${item}"]`);
}

function keepTo(layer, options) {
  const filters = { ...data.sought.filters, region: layer.toGeoJSON(DIGITS).geometry };
  go(addressOf({ ...data.sought, filters }), { inPlace: true, ...options });
}

function keepToView() {
  const view = map.getBounds();
  const within = (corner) => [Math.max(-90, Math.min(90, corner.lat)), Math.max(-360, Math.min(360, corner.lng))];
  keepTo(L.rectangle([within(view.getSouthWest()), within(view.getNorthEast())]), { replace: true });
}

map.on("moveend", () => {
  if (isFitting) return;
  const { lat, lng } = map.getCenter();
  history.replaceState(null, "", `#map=${map.getZoom()}/${lat.toFixed(DIGITS)}/${lng.toFixed(DIGITS)}`);

  clearTimeout(settling);
  settling = setTimeout(follows.checked && !isDrawing ? keepToView : loadSurroundings, SETTLE_MS);
});

function offerPlace(latlng) {
  const button = Object.assign(document.createElement("button"), { textContent: gettext("More like this place") });
  button.addEventListener("click", () => {
    map.closePopup();
    go(addressOf({ ...data.sought, point: [latlng.lng.toFixed(DIGITS), latlng.lat.toFixed(DIGITS)] }));
  });
  map.openPopup(button, latlng, { autoPan: !follows.checked });
  button.closest(".leaflet-popup").querySelector("a").ariaLabel = gettext("Close");
  button.focus({ preventScroll: true });
}

function keepToDrawn(layer) {
  follows.checked = false;
  keepTo(layer);
}

map.on("click", ({ latlng }) => isDrawing || offerPlace(latlng));
onEnter(map, {
  press: offerPlace,
  drawn(layer) {
    drawing.remove().addTo(map); // This is the one public way to put a tool down.
    keepToDrawn(layer);
  },
});

map.on(L.Draw.Event.DRAWSTART, () => (isDrawing = true));
// The click that ends a drawing comes after it has ended.
map.on(L.Draw.Event.DRAWSTOP, () => setTimeout(() => (isDrawing = false), SETTLE_MS));
map.on(L.Draw.Event.CREATED, ({ layer }) => keepToDrawn(layer));

follows.addEventListener("change", () => follows.checked && keepToView());
events.addEventListener("shown", ({ detail }) => {
  follows.checked &&= Boolean(readData().sought.filters?.region);
  show({ inPlace: detail.inPlace || follows.checked });
});
for (const kind of ["mouseover", "focusin"]) {
  document.addEventListener(kind, ({ target }) => {
    if (!target.closest("#map")) point(Number(target.closest(".card")?.dataset.item));
  });
}

map.addControl(zoomTools()).addControl(drawing).addControl(L.control.scale({ imperial: false }));
map.attributionControl.setPrefix(false);
if (data.base) layers.baseMap(data.base).addTo(map);

const shared = location.hash.match(/^#map=(\d+)\/(-?\d+\.?\d*)\/(-?\d+\.?\d*)$/)?.slice(1).map(Number);
if (shared) map.setView(shared.slice(1), shared[0]);
show({ inPlace: Boolean(shared) });
