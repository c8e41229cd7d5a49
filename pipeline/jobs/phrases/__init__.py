"""The main job: ranked tables of noun phrases."""
