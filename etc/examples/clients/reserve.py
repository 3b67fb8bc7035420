#!/usr/bin/python3
"""Reserves a slot for ten minutes, as soon as the scheduler allows, and gives it back."""
from datetime import timedelta

from connection import connect

service = connect().service
granted = service.CreateReservation({"ReservationDescription": {
    "ReservationIdentification": {"ReservationName": "example"},
    "TimeWindow": {"Duration": timedelta(minutes=10)},
    "Resources": {"ReservedSlotsCount": 1}}})
print(f"reservation {granted.ReservationName} is from {granted.StartTime} to {granted.EndTime}")
print(f"it is now {service.CancelReservation(granted.ReservationName).State}")
