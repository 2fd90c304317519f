"""The categories of apps. A model stores the names that it learned with, so this list can grow."""

OTHER = "other"

# What people use their phones for.
APP_CATEGORIES = (
    OTHER,
    "messaging",
    "sms",
    "calls",
    "email",
    "social",
    "community",
    "dating",
    "browser",
    "search",
    "assistant",
    "video",
    "music",
    "games",
    "news",
    "reading",
    "sports",
    "shopping",
    "food",
    "travel",
    "navigation",
    "transport",
    "finance",
    "payments",
    "camera",
    "photos",
    "productivity",
    "calendar",
    "meetings",
    "education",
    "health",
    "weather",
    "clock",
    "lifestyle",
    "files",
    "tools",
    "store",
    "system",
)

# Opening one of these is not an app use.
NON_APP_CATEGORIES = ("launcher", "keyboard", "system_ui", "excluded")

CATEGORIES = APP_CATEGORIES + NON_APP_CATEGORIES
