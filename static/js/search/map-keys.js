// The map by keyboard. Leaflet moves it with the arrows, and Enter then presses its middle, or sets a corner there.

// Results are reached by their cards, so Tab goes straight to the map's tools.
L.Marker.mergeOptions({ keyboard: false });

export function onEnter(map, { press, drawn }) {
  const sketch = L.polyline([], { color: "#ffe14d", interactive: false });
  let shape = null;
  let corners = [];

  const outline = (points) => (shape === "rectangle" ? L.rectangle(points) : L.polygon(points));
  const showSketch = () => {
    const ring = corners.length ? outline([...corners, map.getCenter()]).getLatLngs()[0] : [];
    sketch.setLatLngs([...ring, ...ring.slice(0, 1)]);
  };

  // A box ends with its second corner, and a region with a corner that is set twice.
  const setCorner = (at) => {
    const isRepeated = corners.at(-1)?.equals(at);
    if (!isRepeated) corners.push(at);
    if (shape === "rectangle" ? corners.length === 2 : isRepeated && corners.length > 2) drawn(outline(corners));
  };

  map.on(L.Draw.Event.DRAWSTART, ({ layerType }) => {
    [shape, corners] = [layerType, []];
    showSketch();
    sketch.addTo(map);
  });
  map.on(L.Draw.Event.DRAWSTOP, () => {
    [shape, corners] = [null, []];
    sketch.remove();
  });
  map.on("move", showSketch);

  map.getContainer().addEventListener("keydown", (event) => {
    if (event.key === "Escape" && event.target.closest(".leaflet-popup")) map.closePopup().getContainer().focus();
    if (event.key !== "Enter" || event.target !== map.getContainer()) return;

    event.preventDefault(); // or it would press the button that it has just offered
    if (shape) setCorner(map.getCenter());
    else press(map.getCenter());
  });
}
