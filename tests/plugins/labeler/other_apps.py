# ruff: noqa: E501
"""Mail, chat and browser apps outside the paper's test set. Model-labelled.

Each line is a package, its list or start screen, and its inner screen. The names are recalled or
made up, not taken from a phone. Run this file to print them as a table for `evaluate labeler`.
"""

MAIL = """
com.google.android.gm .ConversationListActivityGmail .ComposeActivityGmail
com.fsck.k9 .activity.MessageList .activity.MessageCompose
eu.faircode.email .ActivityView .ActivityCompose
ch.protonmail.android .mailbox.presentation.MailboxActivity .activities.composeMessage.ComposeMessageActivity
com.samsung.android.email.provider com.samsung.android.email.ui.messagelist.MessageListXL com.samsung.android.email.composer.activity.MessageCompose
ru.mail.mailapp ru.mail.ui.SlideStackActivity ru.mail.ui.writemail.WriteActivity
org.kman.AquaMail .ui.AccountListActivity .ui.NewMessageActivity
com.ninefolders.hd3 .activity.MailActivityEmail .mail.compose.ComposeActivity
com.easilydo.mail .ui.MainActivity .ui.composer.ComposerActivity
com.tencent.androidqqmail com.tencent.qqmail.fragment.base.MailFragmentActivity com.tencent.qqmail.activity.compose.ComposeMailActivity
com.nhn.android.mail .list.MailListActivity .write.MailWriteActivity
com.my.mail .ui.FolderActivity .ui.ReplyActivity
com.basecamp.hey .feature.imbox.ImboxActivity .feature.compose.ComposeActivity
io.lettera.app .ui.InboxActivity .ui.DraftEditorActivity
de.posteo.client .FolderListActivity .MessageComposeActivity
"""
CHAT = """
com.kakao.talk .activity.main.MainActivity .activity.chatroom.ChatRoomHolderActivity
com.viber.voip .HomeActivity .messages.ui.ConversationActivity
ch.threema.app .activities.HomeActivity .activities.ComposeMessageActivity
im.vector.app .features.home.HomeActivity .features.home.room.detail.RoomDetailActivity
com.Slack slack.features.home.HomeActivity slack.features.messagepane.MessagesActivity
com.tencent.mobileqq .activity.SplashActivity .activity.ChatActivity
com.zing.zalo .ui.ZaloLauncherActivity .ui.chat.ChatViewActivity
com.imo.android.imoim .activities.Home .activities.IMActivity
eu.siacs.conversations .ui.ConversationsActivity .ui.ConversationActivity
org.briarproject.briar.android .navdrawer.NavDrawerActivity .conversation.ConversationActivity
com.b44t.messenger org.thoughtcrime.securesms.ConversationListActivity org.thoughtcrime.securesms.ConversationActivity
chat.rocket.android .chatrooms.ui.ChatRoomsActivity .chatroom.ui.ChatRoomActivity
com.groupme.android .HomeActivity .chat.ChatActivity
com.google.android.talk com.google.android.apps.hangouts.phone.BabelHomeActivity com.google.android.apps.hangouts.phone.ConversationActivity
com.alibaba.android.rimet .biz.LaunchHomeActivity com.alibaba.android.dingtalkim.activities.ChatMsgActivity
cx.ring .client.HomeActivity .client.ConversationActivity
com.xabber.android .ui.activity.ContactListActivity .ui.activity.ChatActivity
io.olvid.messenger .main.MainActivity .discussion.DiscussionActivity
"""
BROWSERS = """
com.android.chrome org.chromium.chrome.browser.ChromeTabbedActivity org.chromium.chrome.browser.searchwidget.SearchActivity
org.mozilla.firefox org.mozilla.fenix.HomeActivity org.mozilla.fenix.customtabs.ExternalAppBrowserActivity
com.sec.android.app.sbrowser .SBrowserMainActivity .sites.SitesActivity
com.opera.browser com.opera.Opera com.opera.android.BrowserActivity
com.duckduckgo.mobile.android com.duckduckgo.app.browser.BrowserActivity com.duckduckgo.app.tabs.ui.TabSwitcherActivity
com.nhn.android.search .proto.MainActivity .browser.InAppBrowserActivity
com.kiwibrowser.browser org.chromium.chrome.browser.ChromeTabbedActivity org.chromium.chrome.browser.history.HistoryActivity
mark.via.gp mark.via.Shell mark.via.ui.BrowserActivity
org.bromite.bromite org.chromium.chrome.browser.ChromeTabbedActivity org.chromium.chrome.browser.searchwidget.SearchActivity
acr.browser.lightning .MainActivity .IncognitoActivity
"""

_READ, _WRITE, _BOTH = (
    f"Email {each} task" for each in ("reading", "writing", "reading & writing")
)
_LIST, _CHAT = "Messenger chat list browsing task", "Messenger chatting task"
_LABELS = {
    MAIL: (_READ, _WRITE, _BOTH, _BOTH),
    CHAT: (_LIST, _CHAT, _CHAT, _CHAT),
    BROWSERS: ("Web browsing task",) * 4,
}


def labelled_patterns():
    """Four patterns of each app, as "package/class" and again as the class name alone."""
    for apps, labels in _LABELS.items():
        for package, *screens in map(str.split, apps.strip().splitlines()):
            classes = [package + name if name.startswith(".") else name for name in screens]
            for a, b in ([f"{package}/{name}" for name in classes], classes):
                runs = ((a, b), (b, a), (a, b, a), (b, a, b))
                yield from zip(map(" > ".join, runs), labels, strict=True)


if __name__ == "__main__":
    print("pattern,label", *map(",".join, labelled_patterns()), sep="\n")
