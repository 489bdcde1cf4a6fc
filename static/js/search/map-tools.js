// The map's buttons, in the reader's language.

export function drawingTools() {
  const { toolbar, handlers } = L.drawLocal.draw;
  const titled = (text) => ({ title: text, text });
  Object.assign(toolbar, {
    buttons: { polygon: gettext("Draw a region to search in"), rectangle: gettext("Draw a box to search in") },
    actions: titled(gettext("Cancel")),
    finish: titled(gettext("Finish the region")),
    undo: titled(gettext("Remove the last corner")),
  });
  handlers.polygon.tooltip = {
    start: gettext("Press the first corner."),
    cont: gettext("Press the next corner."),
    end: gettext("Press the first corner to finish."),
  };
  handlers.rectangle.tooltip.start = gettext("Drag to draw a box.");
  handlers.simpleshape.tooltip.end = gettext("Let go to finish.");

  const draw = { polyline: false, circle: false, circlemarker: false, marker: false, rectangle: { showArea: false } };
  return new L.Control.Draw({ draw });
}

export function zoomTools() {
  return L.control.zoom({ zoomInTitle: gettext("Zoom in"), zoomOutTitle: gettext("Zoom out") });
}
