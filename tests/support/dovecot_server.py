"""A real Dovecot 2.3 on loopback, with a certificate from a private authority."""

import grp
import imaplib
import itertools
import os
import pwd
import signal
import socket
import ssl
from contextlib import contextmanager
from email import message_from_bytes, policy
from typing import ClassVar

import trustme
from imap_tools import MailBox

from tests.support.server_process import HOST, ServerProcess

_CONFIG = """
base_dir = {folder}/run
state_dir = {folder}/state
log_path = /dev/stderr
protocols = imap
listen = {host}
ssl_cert = <{folder}/server.pem
ssl_key = <{folder}/server.pem
auth_mechanisms = plain xoauth2
auth_failure_delay = 0
default_internal_user = {user}
default_internal_group = {group}
default_login_user = {user}
first_valid_uid = 1
mail_location = maildir:~/Maildir
mail_fsync = never
mail_max_userip_connections = 50
passdb {{
  driver = static
  mechanisms = plain
  args = password={password} nodelay=y
}}
passdb {{
  driver = oauth2
  mechanisms = xoauth2
  args = {folder}/oauth2.conf
  default_fields = nodelay=y
}}
userdb {{
  driver = static
  args = uid={user} gid={group} home={folder}/mail/%u
}}
namespace inbox {{
  inbox = yes
  separator = /
  mailbox Entwürfe {{
    special_use = \\Drafts
    auto = create
  }}
}}
service anvil {{
  chroot =
  unix_listener anvil-auth-penalty {{
    mode = 0
  }}
}}
service imap-login {{
  chroot =
  service_count = 0
  inet_listener imap {{
    port = {plain_port}
  }}
  inet_listener imaps {{
    port = {port}
  }}
}}
"""


class DovecotServer(ServerProcess):
    """Any user logs in with `password`. `port` speaks TLS, and `plain_port` offers STARTTLS."""

    stop_signal = crash_signal = signal.SIGTERM
    password = "coração-do-teste"
    drafts = "Entwürfe"
    _account: ClassVar = {}

    def __init__(self, *, introspection_url):
        self._introspection_url = introspection_url
        self._numbers = itertools.count(1)

    def new_account(self):
        return Account(self, f"sales{next(self._numbers)}@acme.example")

    def _prepare(self):
        self.folder.chmod(0o755)
        (self.folder / "mail").mkdir()
        (self.folder / "mail").chmod(0o777)
        authority, self.ca_file = trustme.CA(), self.folder / "ca.pem"
        authority.cert_pem.write_to_path(self.ca_file)
        authority.issue_cert(HOST).private_key_and_cert_chain_pem.write_to_path(self.folder / "server.pem")
        (self.folder / "oauth2.conf").write_text(
            f"introspection_mode = post\nintrospection_url = {self._introspection_url}\n"
            "force_introspection = yes\nactive_attribute = active\nactive_value = true\n"
        )
        with socket.create_server((HOST, 0)) as probe:
            self.plain_port = probe.getsockname()[1]

    def _command(self):
        owner = pwd.getpwnam("nobody") if os.geteuid() == 0 else pwd.getpwuid(os.geteuid())
        names = {"user": owner.pw_name, "group": grp.getgrgid(owner.pw_gid).gr_name}
        config = _CONFIG.format(host=HOST, password=self.password, **names, **vars(self))
        (self.folder / "dovecot.conf").write_text(config, encoding="utf-8")
        return ["dovecot", "-F", "-c", self.folder / "dovecot.conf"]

    def _answers(self):
        try:
            imaplib.IMAP4(HOST, self.plain_port, timeout=10).logout()
        except (OSError, imaplib.IMAP4.error):
            return False
        return True


class Account:
    """One user's mailbox, as their own mail program sees it."""

    def __init__(self, server, user):
        self.server, self.user = server, user
        self.maildir = server.folder / "mail" / user / "Maildir"

    def settings(self, **changes):
        server = self.server
        reach = {"imap_host": HOST, "imap_port": server.port, "imap_ca_file": server.ca_file}
        return reach | {"imap_user": self.user, "imap_password": server.password} | changes

    @contextmanager
    def session(self):
        tls = ssl.create_default_context(cafile=self.server.ca_file)
        with MailBox(HOST, self.server.port, 10, ssl_context=tls) as mailbox:
            yield mailbox.login_utf8(self.user, self.server.password, None)

    def deliver(self, *mails, folder="INBOX", at=None):
        with self.session() as mailbox:
            if not mailbox.folder.exists(folder):
                mailbox.folder.create(folder)
            for mail in mails:
                mailbox.append(mail if isinstance(mail, bytes) else mail.as_bytes(), folder, at)

    def flags_and_mails(self, folder="INBOX"):
        with self.session() as mailbox:
            mailbox.folder.set(folder, readonly=True)
            return [
                (
                    set(mail.flags) - {"\\Recent"},
                    message_from_bytes(mail.obj.as_bytes(), policy=policy.default),
                )
                for mail in mailbox.fetch(mark_seen=False)
            ]
