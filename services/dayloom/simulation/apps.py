"""The apps that simulated people use, and the needs that they use them for."""

from typing import NamedTuple


class Screen(NamedTuple):
    name: str
    seconds: float  # Median time on it.
    typing: float = 0.0  # Chance of typing there.


class AppKind(NamedTuple):
    """Apps that do the same job. A use starts on the first screen and visits the others from it."""

    packages: tuple[str, ...]
    screens: tuple[Screen, ...]
    notifies: bool = False


class Need(NamedTuple):
    """What a task is for: kinds of app in order, the hours it peaks at, and how often it arises."""

    steps: tuple[str, ...]
    peak_hours: tuple[int, ...]
    per_day: float


def _kind(packages: str, *screens: tuple[str, float] | Screen, notifies: bool = False) -> AppKind:
    return AppKind(tuple(packages.split()), tuple(Screen(*each) for each in screens), notifies)


KINDS = {
    "messaging": _kind(
        "com.whatsapp org.telegram.messenger org.thoughtcrime.securesms jp.naver.line.android",
        *(("HomeActivity", 3), Screen("ConversationActivity", 22, 0.7), ("MediaViewActivity", 6)),
        notifies=True,
    ),
    "email": _kind(
        "com.google.android.gm com.microsoft.office.outlook ch.protonmail.android",
        *(("InboxActivity", 7), ("MessageViewActivity", 16), Screen("ComposeActivity", 45, 0.95)),
        notifies=True,
    ),
    "social": _kind(
        "com.instagram.android com.facebook.katana com.twitter.android com.pinterest",
        *(("FeedActivity", 55), ("PostDetailActivity", 18), ("ProfileActivity", 10)),
        notifies=True,
    ),
    "browser": _kind(
        "com.android.chrome org.mozilla.firefox com.sec.android.app.sbrowser",
        *(("BrowserActivity", 35), Screen("SearchActivity", 7, 0.9)),
    ),
    "video": _kind(
        "com.google.android.youtube com.netflix.mediaclient com.zhiliaoapp.musically",
        *(("HomeActivity", 14), ("PlayerActivity", 190)),
    ),
    "music": _kind(
        "com.spotify.music deezer.android.app", ("MainActivity", 9), ("PlayerActivity", 6)
    ),
    "games": _kind("com.king.candycrushsaga com.supercell.clashofclans", ("GameActivity", 260)),
    "news": _kind("bbc.mobile.news.ww com.guardian", ("HomeActivity", 15), ("ArticleActivity", 55)),
    "navigation": _kind(
        "com.google.android.apps.maps com.waze",
        *(("MapActivity", 25), Screen("SearchActivity", 8, 0.9)),
    ),
    "transport": _kind("com.ubercab ee.mtakso.client", ("MainActivity", 20), ("RideActivity", 25)),
    "food": _kind(
        "com.yelp.android com.ubercab.eats", ("HomeActivity", 20), ("DetailActivity", 35)
    ),
    "shopping": _kind(
        "com.amazon.mShop.android.shopping com.ebay.mobile",
        *(("HomeActivity", 12), ("ProductDetailActivity", 35), Screen("SearchActivity", 8, 0.9)),
    ),
    "payments": _kind(
        "com.paypal.android.p2pmobile com.venmo", ("MainActivity", 5), ("PayActivity", 14)
    ),
    "camera": _kind("com.android.camera", ("CameraActivity", 18)),
    "photos": _kind("com.google.android.apps.photos", ("HomeActivity", 9), ("ViewerActivity", 14)),
    "calendar": _kind(
        "com.google.android.calendar", ("MainActivity", 10), Screen("EditActivity", 25, 0.8)
    ),
    "weather": _kind("com.accuweather.android", ("MainActivity", 12)),
    "clock": _kind("com.google.android.deskclock", ("AlarmActivity", 7)),
    "calls": _kind("com.google.android.dialer", ("MainActivity", 6), ("InCallActivity", 80)),
}

NEEDS = {
    "chat": Need(("messaging",), (12, 20), 22),
    "check mail": Need(("email",), (9, 15), 5),
    "scroll": Need(("social",), (13, 22), 9),
    "look up": Need(("browser",), (11, 19), 6),
    "watch": Need(("video",), (21,), 3),
    "play": Need(("games",), (18, 22), 2),
    "listen": Need(("music",), (8, 17), 2),
    "call": Need(("calls",), (12, 18), 1.5),
    "start the day": Need(("clock", "weather", "news"), (7,), 1.2),
    "plan a meal": Need(("messaging", "food", "messaging", "navigation"), (12, 18), 1),
    "get somewhere": Need(("navigation", "transport", "messaging"), (8, 17), 1),
    "share a photo": Need(("camera", "photos", "social"), (15,), 1),
    "buy": Need(("browser", "shopping", "browser", "shopping", "payments"), (20,), 0.8),
    "schedule": Need(("email", "calendar", "email"), (10, 16), 1.2),
}

LAUNCHER = ("com.google.android.apps.nexuslauncher", "NexusLauncherActivity")
