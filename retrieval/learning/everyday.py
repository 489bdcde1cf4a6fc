"""Things that people seek from above. Training holds on to the first list, and the second tells if it has."""

PRACTISED = (
    *("woodland", "cropland", "grassland", "an orchard", "a vineyard", "greenhouses", "wetland", "sand dunes"),
    *("a lake", "a canal", "a coastline", "snow and ice", "a rocky ridge", "clouds", "a quarry", "a burned area"),
    *("houses", "apartment blocks", "a village", "warehouses", "a road junction", "railway tracks", "a runway"),
    *("boats", "vehicles", "a sports ground", "a golf course", "solar panels", "a power station", "a dam"),
    *("a building site", "a round building"),
)
CHECKED = (
    *("dense trees", "ploughed fields", "dry barren ground", "open water", "a shore", "hills", "a stream"),
    *("rooftops of a town", "a factory", "a wide road", "aircraft", "ships at a pier", "parked cars", "an arena"),
    *("lawns", "tall buildings"),
)
