// The change map: every pair's footprint, shaded by its score, and a slider that says which are shown.
import { call } from "./api.js";
import { ImageryTiles } from "./imagery-tiles.js";
import * as layers from "./search/layers.js";
import { zoomTools } from "./search/map-tools.js";

const data = JSON.parse(document.getElementById("map-data").textContent);
const api = `/api/v1/projects/${encodeURIComponent(data.project)}`;
const form = document.getElementById("change-map");
const { threshold, count, earlier } = form.elements;
const map = L.map("map", { maxZoom: 24, preferCanvas: true, zoomControl: false }).fitWorld();
const imagery = new ImageryTiles("", { maxZoom: 24, zIndex: 1 });

// A confirmed match also has a thicker, green edge.
function style({ properties: { score, label } }) {
  const fillColor = `hsl(${55 - 55 * score} 100% 50%)`;
  return { color: label ? "#2fd073" : fillColor, weight: label ? 3 : 1, fillColor, fillOpacity: 0.1 + 0.35 * score };
}

function popup({ feature: { properties } }) {
  const image = Object.assign(new Image(), { src: `/api/v1/items/${properties.item}/image/?v=map`, alt: "" });
  const picture = Object.assign(document.createElement("button"), { className: "picture", ariaLabel: properties.name });
  picture.dataset.enlarge = properties.name;
  picture.append(image);

  const words = Object.assign(document.createElement("p"), { textContent: `${properties.score.toFixed(2)} · ${properties.name}` });
  const box = document.createElement("div");
  box.append(picture, words);
  return box;
}

function filter(shown, pairs) {
  for (const pair of pairs) {
    const isIn = pair.feature.properties.score >= threshold.valueAsNumber;
    if (isIn !== shown.hasLayer(pair)) shown[isIn ? "addLayer" : "removeLayer"](pair);
  }

  const counts = { least: threshold.valueAsNumber.toFixed(2), shown: shown.getLayers().length, all: pairs.length };
  const isCut = counts.shown === data.asked.most;
  const words = isCut
    ? gettext("%(least)s: the best %(shown)s pairs are shown. A download has them all.")
    : gettext("%(least)s: pairs shown, %(shown)s");
  count.value = interpolate(words, counts, true);
}

// A date may be only a year or a month, and the tiles then go up to its end.
function showImagery({ before, after }) {
  const [year, month = 12, day] = (earlier.checked ? before : after)?.split("-").map(Number) ?? [];
  const end = year && new Date(Date.UTC(year, day ? month - 1 : month, day ?? 0)).toISOString().slice(0, 10);
  imagery.setUrl(`${api}/tiles/{z}/{x}/{y}/${end ? `?end=${end}` : ""}`).addTo(map);
}

async function start() {
  const { features } = await call("POST", `${api}/change-map/`, data.asked);
  const shown = L.geoJSON(features, { style, pointToLayer: (_, at) => L.circleMarker(at) }).bindPopup(popup, { minWidth: 300 });
  const [pairs, best] = [shown.getLayers(), features[0].properties];

  map.fitBounds(shown.getBounds(), { padding: [24, 24], maxZoom: 18, animate: false });
  filter(shown, pairs);
  shown.addTo(map);
  showImagery(best);

  threshold.addEventListener("input", () => filter(shown, pairs));
  earlier.addEventListener("change", () => showImagery(best));
  form.querySelectorAll("button").forEach((button) => (button.disabled = false));
  earlier.disabled = !best.before;
}

map.addControl(zoomTools()).addControl(L.control.scale({ imperial: false }));
map.attributionControl.setPrefix(false);
if (data.base) layers.baseMap(data.base).addTo(map);
start().catch((error) => (count.value = error.message));
