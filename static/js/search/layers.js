// How each thing on the map is drawn. Leaflet takes a string as HTML, so users' text goes in as an element.

const DOT = 5;
const ZONES_NAMED = 40;
const STYLES = {
  footprint: () => ({ color: "#8a94a0", weight: 1, opacity: 0.6, fill: false }),
  cell: () => ({ color: "#8a94a0", weight: 1, opacity: 0.4, fillOpacity: 0.12 }),
  zone: () => ({ color: "#f2a33a", weight: 2, fill: false }),
  // A rejection is also dashed and unfilled, so that colour is not all that tells it from a match.
  label: ({ match }) => (match ? { color: "#2fd073", weight: 2, fillOpacity: 0.35 } : { color: "#f0524b", weight: 1.5, dashArray: "3 4", fill: false }),
};

export function asText(text) {
  return Object.assign(document.createElement("span"), { textContent: text });
}

export function surroundings({ features }) {
  const hasFewZones = features.filter(({ properties }) => properties.kind === "zone").length <= ZONES_NAMED;
  return L.geoJSON(features, {
    interactive: false,
    pointToLayer: dot,
    style: ({ properties }) => STYLES[properties.kind](properties),
    onEachFeature({ properties }, layer) {
      if (properties.kind !== "zone" || !hasFewZones) return;
      // Above the middle and under the markers, so that it hides no result.
      const place = { pane: "shadowPane", direction: "top", offset: [0, -8] };
      layer.bindTooltip(asText(properties.name), { ...place, permanent: true, className: "zone-name" });
    },
  });
}

export function result({ item, name, rank, label, footprint }) {
  const outline = L.geoJSON(footprint, { interactive: false, pointToLayer: dot, style: { color: "#4aa3ff", weight: 2, fill: false } });
  const [mark, className] = { true: ["✓", "rank yes"], false: ["✕", "rank no"] }[label] ?? [rank, "rank"];
  const icon = L.divIcon({ html: asText(mark), className, iconSize: [22, 22] });

  // The better results lie on top.
  const marker = L.marker(outline.getBounds().getCenter(), { icon, title: name, zIndexOffset: 1000 * Math.max(0, 100 - rank) });
  return { item, outline, marker };
}

export function region(geometry) {
  return L.geoJSON(geometry, { interactive: false, pointToLayer: dot, style: { color: "#4aa3ff", weight: 3, dashArray: "8 6", fill: false } });
}

export function baseMap({ url, attribution }) {
  return L.tileLayer(url, { attribution: asText(attribution).innerHTML, maxNativeZoom: 19, maxZoom: 24, zIndex: 0 });
}

function dot(feature, at) {
  return L.circleMarker(at, { radius: DOT, interactive: false });
}
