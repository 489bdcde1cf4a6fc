from django.utils.translation import gettext


def about(seconds: float) -> str:
    minutes = round(seconds / 60)
    if minutes >= 90:
        return gettext("about %(hours)s h") % {"hours": f"{minutes / 60:,.1f}"}
    return gettext("about %(minutes)s min") % {"minutes": minutes} if minutes else gettext("under a minute")
