"""What lies under the search's map: the project's own imagery, and a base map."""
