"""Label Studio as the place where people answer: push the queue, pull the answers, or serve as its ML backend."""

from regild.integrations.label_studio.client import LabelStudio
from regild.integrations.label_studio.pull_annotations import pull
from regild.integrations.label_studio.push_tasks import PushReport, push
from regild.integrations.label_studio.recorder import PullReport

__all__ = ["LabelStudio", "PullReport", "PushReport", "pull", "push"]
