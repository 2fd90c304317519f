"""The apps that simulated people use, and the needs that they use them for."""

from typing import NamedTuple


class Screen(NamedTuple):
    name: str
    seconds: float  # Median time on it.
    typing: float = 0.0  # The probability of typing there.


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


KINDS = {
    "messaging": AppKind(
        packages=(
            "com.whatsapp",
            "org.telegram.messenger",
            "org.thoughtcrime.securesms",
            "jp.naver.line.android",
        ),
        screens=(
            Screen("HomeActivity", seconds=3),
            Screen("ConversationActivity", seconds=22, typing=0.7),
            Screen("MediaViewActivity", seconds=6),
        ),
        notifies=True,
    ),
    "email": AppKind(
        packages=("com.google.android.gm", "com.microsoft.office.outlook", "ch.protonmail.android"),
        screens=(
            Screen("InboxActivity", seconds=7),
            Screen("MessageViewActivity", seconds=16),
            Screen("ComposeActivity", seconds=45, typing=0.95),
        ),
        notifies=True,
    ),
    "social": AppKind(
        packages=(
            "com.instagram.android",
            "com.facebook.katana",
            "com.twitter.android",
            "com.pinterest",
        ),
        screens=(
            Screen("FeedActivity", seconds=55),
            Screen("PostDetailActivity", seconds=18),
            Screen("ProfileActivity", seconds=10),
        ),
        notifies=True,
    ),
    "browser": AppKind(
        packages=("com.android.chrome", "org.mozilla.firefox", "com.sec.android.app.sbrowser"),
        screens=(
            Screen("BrowserActivity", seconds=35),
            Screen("SearchActivity", seconds=7, typing=0.9),
        ),
    ),
    "video": AppKind(
        packages=(
            "com.google.android.youtube",
            "com.netflix.mediaclient",
            "com.zhiliaoapp.musically",
        ),
        screens=(Screen("HomeActivity", seconds=14), Screen("PlayerActivity", seconds=190)),
    ),
    "music": AppKind(
        packages=("com.spotify.music", "deezer.android.app"),
        screens=(Screen("MainActivity", seconds=9), Screen("PlayerActivity", seconds=6)),
    ),
    "games": AppKind(
        packages=("com.king.candycrushsaga", "com.supercell.clashofclans"),
        screens=(Screen("GameActivity", seconds=260),),
    ),
    "news": AppKind(
        packages=("bbc.mobile.news.ww", "com.guardian"),
        screens=(Screen("HomeActivity", seconds=15), Screen("ArticleActivity", seconds=55)),
    ),
    "navigation": AppKind(
        packages=("com.google.android.apps.maps", "com.waze"),
        screens=(
            Screen("MapActivity", seconds=25),
            Screen("SearchActivity", seconds=8, typing=0.9),
        ),
    ),
    "transport": AppKind(
        packages=("com.ubercab", "ee.mtakso.client"),
        screens=(Screen("MainActivity", seconds=20), Screen("RideActivity", seconds=25)),
    ),
    "food": AppKind(
        packages=("com.yelp.android", "com.ubercab.eats"),
        screens=(Screen("HomeActivity", seconds=20), Screen("DetailActivity", seconds=35)),
    ),
    "shopping": AppKind(
        packages=("com.amazon.mShop.android.shopping", "com.ebay.mobile"),
        screens=(
            Screen("HomeActivity", seconds=12),
            Screen("ProductDetailActivity", seconds=35),
            Screen("SearchActivity", seconds=8, typing=0.9),
        ),
    ),
    "payments": AppKind(
        packages=("com.paypal.android.p2pmobile", "com.venmo"),
        screens=(Screen("MainActivity", seconds=5), Screen("PayActivity", seconds=14)),
    ),
    "camera": AppKind(
        packages=("com.android.camera",),
        screens=(Screen("CameraActivity", seconds=18),),
    ),
    "photos": AppKind(
        packages=("com.google.android.apps.photos",),
        screens=(Screen("HomeActivity", seconds=9), Screen("ViewerActivity", seconds=14)),
    ),
    "calendar": AppKind(
        packages=("com.google.android.calendar",),
        screens=(
            Screen("MainActivity", seconds=10),
            Screen("EditActivity", seconds=25, typing=0.8),
        ),
    ),
    "weather": AppKind(
        packages=("com.accuweather.android",),
        screens=(Screen("MainActivity", seconds=12),),
    ),
    "clock": AppKind(
        packages=("com.google.android.deskclock",),
        screens=(Screen("AlarmActivity", seconds=7),),
    ),
    "calls": AppKind(
        packages=("com.google.android.dialer",),
        screens=(Screen("MainActivity", seconds=6), Screen("InCallActivity", seconds=80)),
    ),
}

NEEDS = {
    "chat": Need(steps=("messaging",), peak_hours=(12, 20), per_day=22),
    "check mail": Need(steps=("email",), peak_hours=(9, 15), per_day=5),
    "scroll": Need(steps=("social",), peak_hours=(13, 22), per_day=9),
    "look up": Need(steps=("browser",), peak_hours=(11, 19), per_day=6),
    "watch": Need(steps=("video",), peak_hours=(21,), per_day=3),
    "play": Need(steps=("games",), peak_hours=(18, 22), per_day=2),
    "listen": Need(steps=("music",), peak_hours=(8, 17), per_day=2),
    "call": Need(steps=("calls",), peak_hours=(12, 18), per_day=1.5),
    "start the day": Need(steps=("clock", "weather", "news"), peak_hours=(7,), per_day=1.2),
    "plan a meal": Need(
        steps=("messaging", "food", "messaging", "navigation"), peak_hours=(12, 18), per_day=1
    ),
    "get somewhere": Need(
        steps=("navigation", "transport", "messaging"), peak_hours=(8, 17), per_day=1
    ),
    "share a photo": Need(steps=("camera", "photos", "social"), peak_hours=(15,), per_day=1),
    "buy": Need(
        steps=("browser", "shopping", "browser", "shopping", "payments"),
        peak_hours=(20,),
        per_day=0.8,
    ),
    "schedule": Need(steps=("email", "calendar", "email"), peak_hours=(10, 16), per_day=1.2),
}

LAUNCHER_APP = "com.google.android.apps.nexuslauncher"
LAUNCHER_SCREEN = "NexusLauncherActivity"
