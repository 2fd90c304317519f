"""What App Usage calls the rows that are not apps.

The English and French names come from real exports. Most others are model-labelled translations.
"""

# ruff: noqa: RUF001

import re
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from dayloom.events.data.options import IGNORE
from dayloom.tables import plain_name, tidy

Events = Mapping[str, str]  # The event that each row's name stands for.

_PHRASES = {
    "screen_off": """
        Screen off, Screen locked, Écran éteint, Écran verrouillé, Pantalla apagada,
        Pantalla bloqueada, Schermo spento, Schermo bloccato, Bildschirm aus,
        Bildschirm ausgeschaltet, Tela desligada, Ecrã desligado, Scherm uit, Ekran kapalı,
        Ekran wyłączony, Экран выключен, Layar mati, Tắt màn hình,
        屏幕关闭, 螢幕關閉, 画面オフ, 화면 꺼짐
    """,
    "screen_on": """
        Screen on, Écran allumé, Pantalla encendida, Schermo acceso, Bildschirm an, Bildschirm ein,
        Bildschirm eingeschaltet, Tela ligada, Ecrã ligado, Scherm aan, Ekran açık, Ekran włączony,
        Экран включен, Layar menyala, Bật màn hình, 屏幕开启, 螢幕開啟, 画面オン, 화면 켜짐
    """,
    "unlock": "Screen unlocked, Écran déverrouillé, Pantalla desbloqueada, Schermo sbloccato",
    "shutdown": """
        Device shutdown, Appareil éteint, Dispositivo apagado, Apagado del dispositivo,
        Dispositivo spento, Spegnimento dispositivo, Spegnimento del dispositivo,
        Gerät heruntergefahren, Gerät ausgeschaltet, Dispositivo desligado
    """,
    "startup": """
        Device boot, Appareil allumé, Dispositivo encendido, Dispositivo iniciado,
        Inicio del dispositivo, Arranque del dispositivo, Dispositivo acceso, Avvio dispositivo,
        Avvio del dispositivo, Gerät gestartet, Gerät eingeschaltet, Gerätestart, Dispositivo ligado
    """,
    "notification": """
        Notification posted, Notifications envoyées, Notificación publicada, Notificación enviada,
        Notifica pubblicata, Notifica inviata, Benachrichtigung gesendet, Notificação publicada
    """,
    IGNORE: """
        Activity history enabled, Activity history disabled, Notification history enabled,
        Notification history disabled, Historique activé des notifications
    """,
}
_UNLOCKED = """
    unlocked, déverrouillé, desbloqueada, desbloqueado, sbloccato, entsperrt, ontgrendeld,
    kilit açık, odblokowany, разблокирован, tidak terkunci, đã mở khóa,
    已解锁, 已解鎖, ロック解除, 잠금 해제
"""
_LOCKED = """
    locked, verrouillé, bloqueada, bloqueado, bloccato, gesperrt, vergrendeld, kilitli,
    zablokowany, заблокирован, terkunci, đã khóa, 已锁定, 已鎖定, ロック, 잠김
"""
_BRACKETS = re.compile(r"(?P<stem>[^(\uff08]+)[(\uff08](?P<detail>.*)[)\uff09]\W*", re.DOTALL)


def _listed(phrases: str) -> list[str]:
    return [plain_name(phrase) for phrase in phrases.split(",")]


_EVENTS = {stem: event for event, phrases in _PHRASES.items() for stem in _listed(phrases)}
_SCREEN_ON_EVENTS = {
    "": "screen_on",
    **dict.fromkeys(_listed(_LOCKED), "screen_on"),
    **dict.fromkeys(_listed(_UNLOCKED), "unlock"),
}


class Name(NamedTuple):
    """A name such as "Screen on (locked)" or "Notification posted (Mail)"."""

    stem: str  # As a plain name.
    detail: str  # What stands in the brackets, as written.


def split(name: str) -> Name:
    if parts := _BRACKETS.fullmatch(tidy(name)):
        return Name(stem=plain_name(parts["stem"]), detail=parts["detail"].strip())
    return Name(stem=plain_name(tidy(name)), detail="")


def mentions_screen(text: str) -> bool:
    plain = plain_name(tidy(text))
    return any(stem in plain for stem in _listed(_PHRASES["screen_off"]))


def known_events(names: Iterable[str], named: Events) -> dict[str, str]:
    """The events of those names that the user has `named`, or that a word list has."""
    users_own = {plain_name(tidy(name)): event for name, event in named.items()}
    events = {}
    for name in names:
        parts = split(name)
        event = users_own.get(plain_name(tidy(name))) or users_own.get(parts.stem)
        if event := event or _listed_event(parts):
            events[name] = event
    return events


def _listed_event(name: Name) -> str | None:
    event = _EVENTS.get(name.stem)
    if event == "screen_on":
        return _SCREEN_ON_EVENTS.get(plain_name(name.detail))
    return event
