// A Leaflet layer of the project's own tiles. One that comes unfinished is shown, and asked for again until it is whole.

export const ImageryTiles = L.TileLayer.extend({
  createTile(coords, done) {
    const { x: width, y: height } = this.getTileSize();
    const canvas = Object.assign(document.createElement("canvas"), { width, height });
    fill(canvas, this.getTileUrl(coords), () => done(null, canvas)).catch((error) => done(error, canvas));
    return canvas;
  },
});

async function fill(canvas, address, onDrawn) {
  const leaving = new AbortController();
  // Leaflet drops a tile by setting its `src`. At a zoom it also takes away those that are not `complete`.
  new MutationObserver(() => leaving.abort()).observe(canvas, { attributeFilter: ["src"] });

  do {
    const reply = await fetch(address, { signal: leaving.signal });
    const picture = await createImageBitmap(await reply.blob());
    Object.assign(canvas.getContext("2d"), { globalCompositeOperation: "copy" }).drawImage(picture, 0, 0);
    if (!canvas.complete) onDrawn();
    canvas.complete = true;

    if (!reply.headers.has("Retry-After")) return;
    await new Promise((resolve) => setTimeout(resolve, 1000 * reply.headers.get("Retry-After")));
  } while (canvas.isConnected);
}
