"""The program behind both `terrasift` and `python manage.py`."""

import os
import sys

USAGE = """usage: terrasift COMMAND [--help]

  serve       Start the workbench.
  web         Start one of a team's web servers.
  worker      Serve a team's queues.
  ingest      Add imagery to a project.
  allow       Let STAC files name imagery under an address.
  addtable    Add a table of attributes, zones or observations.
  addreport   Add field reports.
  thesaurus   Import or print a project's thesaurus.
  scales      Index sub-windows and wider context, or see what that costs.
  search      Rank a project's imagery against a text.
  changemap   Write a map of where a change happened.
  import      Add labels, votes or captions that were made elsewhere.
  endpoint    Set a server whose model writes captions.
  caption     Have a model caption a sample, or everything.
  train       Improve the search, or tune a captioner, from captions and labels.
  evaluate    Score the search, or a captioner, on the test split.
  models      List the trained models, or go back to an earlier one.
  encoder     Give a project another encoder.
  adduser     Add a person to a project, and print a sign-in link.
  export      Write a project's labels to a folder.
  delete      Delete a project, after saying what goes.
  backup      Write the whole installation to one zip.
  restore     Make a new installation from a backup.
  verify      Check rows, files, vectors and index against each other."""


def main() -> None:
    if sys.argv[1:] in ([], ["help"], ["--help"], ["-h"]):
        print(USAGE)
        return

    os.environ["DJANGO_SETTINGS_MODULE"] = "workbench.settings"
    import django
    from django.core.management import execute_from_command_line, get_commands

    django.setup()
    if sys.argv[1] not in {*get_commands(), "help"}:
        raise SystemExit(f"There is no command '{sys.argv[1]}'. Run with --help for the list.")
    execute_from_command_line(["terrasift", *sys.argv[1:]])
