"""Label Studio as the place where people answer: push the queue, pull the answers, or serve as its ML backend."""

from regild.integrations.label_studio.client import LabelStudio
from regild.integrations.label_studio.pulling import pull
from regild.integrations.label_studio.pushing import PushReport, push
from regild.integrations.label_studio.recording import PullReport

__all__ = ["LabelStudio", "PullReport", "PushReport", "pull", "push"]
