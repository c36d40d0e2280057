"""Platform in, platform out. These names are public: all that an adapter in another package needs."""

from ..runner.contracts.channel import Attachment as Attachment
from ..runner.contracts.channel import Button as Button
from ..runner.contracts.channel import CannotTell as CannotTell
from ..runner.contracts.channel import Channel as Channel
from ..runner.contracts.channel import Command as Command
from ..runner.contracts.channel import File as File
from ..runner.contracts.channel import Form as Form
from ..runner.contracts.channel import Inbox as Inbox
from ..runner.contracts.channel import Message as Message
from ..runner.contracts.channel import NotAccepted as NotAccepted
from ..runner.contracts.channel import NotSent as NotSent
from ..runner.contracts.channel import Person as Person
from ..runner.contracts.channel import Place as Place
from ..runner.contracts.channel import PlatformRefused as PlatformRefused
from ..runner.contracts.channel import Post as Post
from ..runner.contracts.channel import Press as Press
from ..runner.contracts.platform import Finding as Finding
from ..runner.contracts.platform import Platform as Platform
from ..runner.contracts.platform import Token as Token
from ..runner.contracts.platform import Url as Url
