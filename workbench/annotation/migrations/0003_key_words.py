from typing import Any

from django.db import migrations


def tell_keys_their_words(apps: Any, schema_editor: Any) -> None:
    for query in apps.get_model("annotation", "Query").objects.select_related("key"):
        kinds = (query.like, query.unlike, query.examples)
        query.key.text, query.key.examples = query.text, [sorted(kind.values_list("id", flat=True)) for kind in kinds]
        query.key.save(update_fields=["text", "examples"])


class Migration(migrations.Migration):
    dependencies = [("annotation", "0002_context"), ("search", "0003_key_words")]

    operations = [migrations.RunPython(tell_keys_their_words, migrations.RunPython.noop)]
