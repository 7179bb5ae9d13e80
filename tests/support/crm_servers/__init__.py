"""Stateful CRMs on loopback, with one surface. See `CrmServer` for the records and the scripted faults."""

from tests.support.crm_servers.base import Answer, CrmServer
from tests.support.crm_servers.hubspot import HubSpotServer
from tests.support.crm_servers.pipedrive import PipedriveServer
from tests.support.crm_servers.webhook import WebhookServer

SERVERS = {"hubspot": HubSpotServer, "pipedrive": PipedriveServer, "webhook": WebhookServer}

__all__ = ["SERVERS", "Answer", "CrmServer", "HubSpotServer", "PipedriveServer", "WebhookServer"]
