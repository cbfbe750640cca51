"""Connecting and disconnecting an edition, and starting and stopping its jobs."""

from collections.abc import Mapping

from django.conf import settings
from django.db import transaction
from django.utils import timezone

from surveyapp import access
from surveyapp.actions.connections import tokens
from surveyapp.actions.history import event
from surveyapp.db.locks import lock_survey
from surveyapp.errors import Refused
from surveyapp.jobs import rows as jobs
from surveyapp.models import Connection, Event, Job, Membership
from surveyapp.queries import connections
from surveyapp.services.addresses import Target
from surveyapp.services.hotcrp import site_address


@transaction.atomic
def connect(member: Membership, address: str, token: str, venue: str, year: int, *, finals: bool = True) -> Connection:
    """Replaces the member's earlier connection of that edition. It contacts nothing."""
    lock_survey(member)
    site = _checked_site(address)
    connection, _ = Connection.objects.get_or_create(member=member, venue=venue, year=year, defaults={"site": site})
    _stop_jobs(connection)
    if connection.site != site:
        connection.synced_at = None
    connection.site, connection.finals = site, finals
    connection.save()
    tokens.keep(connection, token)
    _record(member, Event.Kind.HOTCRP_CONNECTED, f"connected {connection} to {site}")
    return connection


@transaction.atomic
def set_daily(member: Membership, connection_id: int, daily: bool) -> None:
    connection = locked(member, connection_id)
    if connection.daily != daily:
        Connection.objects.filter(pk=connection.pk).update(daily=daily)
        text = f"turned {'on' if daily else 'off'} the daily sync of {connection}"
        _record(member, Event.Kind.HOTCRP_CONNECTED, text)


@transaction.atomic
def disconnect(member: Membership, connection_id: int) -> None:
    """Deletes the token. What was synced or sent stays."""
    connection = locked(member, connection_id)
    _stop_jobs(connection)
    _record(member, Event.Kind.HOTCRP_DISCONNECTED, f"disconnected {connection} from {connection.site}")
    connection.delete()


@transaction.atomic
def stop(member: Membership, connection_id: int) -> None:
    _stop_jobs(locked(member, connection_id))


def locked(member: Membership, connection_id: int) -> Connection:
    lock_survey(member, closed_ok=True)
    return access.one_or_404(connections.own(member), pk=connection_id)


def start_job(member: Membership, connection: Connection, kind: str, params: Mapping[str, object]) -> Job:
    """A step of actions that hold the lock. A connection does one thing at a time, and asking twice does it once."""
    tokens.required(connection)
    if running := connections.unfinished_jobs(connection).first():
        if (running.kind, running.params) == (kind, params):
            return running
        raise Refused(f"{connection} is still busy with HotCRP. Wait for that to end, or stop it.")
    return jobs.start(member, kind, params)


def _checked_site(address: str) -> str:
    if settings.DEMO:
        raise Refused("The demo connects to nothing, since anybody can sign in to it.")
    site = site_address(address)
    target = Target.of(site)
    if target.scheme != "https" and target.host not in settings.FETCH_ALLOW:
        raise Refused(
            "The address must start with https://, or the token would travel unencrypted. "
            "The operator can allow a host of their own network in SURVEYAPP_FETCH_ALLOW."
        )
    return site


def _stop_jobs(connection: Connection) -> None:
    now = timezone.now()
    connections.unfinished_jobs(connection).update(
        state=Job.State.FAILED,
        cause=Job.Cause.REFUSED,
        step="",
        error="This was stopped.",
        finished_at=now,
        expires_at=now + jobs.FILES_KEPT,
    )


def _record(member: Membership, kind: Event.Kind, text: str) -> None:
    if not member.is_operator:  # a command's connection lasts only while it runs
        event(member, kind, text).save()
