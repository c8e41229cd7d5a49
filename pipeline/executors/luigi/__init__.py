"""Plans and jobs as Luigi's tasks. Only this folder and `pipeline.cli` import Luigi."""
