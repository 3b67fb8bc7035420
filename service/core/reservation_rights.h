// Who may see, use, make and cancel reservations. Refusals are thrown as Error.
#pragma once

#include "service/core/caller.h"
#include "service/core/context.h"

namespace gridgate {

enum class Standing {
    Owner,  // or an admin
    Guest,  // it is open to the caller's account, or the caller is a monitor
    Stranger,
};

Standing standingOf(const Context& context, const Caller& caller, const ReservationInfo& reservation);

// All that a stranger is told.
ReservationInfo timeAndSizeOf(const ReservationInfo& reservation);

// Whether the caller may name it in a job. For one that was made outside gridgate, the scheduler decides.
bool mayNameInJob(const Context& context, const Caller& caller, const ReservationInfo& reservation);

// Refuses `element` if it needs the scheduler's operator and the site has named none.
void requireOperator(const Context& context, std::string_view element);

// Schedulers make reservations with an operator's privilege, and so apply none of their limits on users.
void checkReserversLimits(const Context& context, const Caller& caller, const ReservationRequest& request);
void checkReserversSlots(const Context& context, const Caller& caller, int64_t slots);

}  // namespace gridgate
