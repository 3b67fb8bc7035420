// A reservation as JSON, which becomes ARDL here. docs/json.md lists the members.
#pragma once

#include "forms/form.h"
#include "model/reservation_request.h"

namespace gridgate::forms {

const Form& reservationForm();

// Calls `use` with the ReservationDefinition. An Error from `use` is thrown on, in the terms of the JSON.
void withJsonReservation(std::string_view text, int64_t nesting, const std::function<void(const xml::Element&)>& use);

// Checks only the members' names and types.
ReservationChange readJsonChange(std::string_view text, int64_t nesting);

}  // namespace gridgate::forms
