/* FMI 2.0 co-simulation around vehgym's compiled core. It keeps time and moves numbers in and out
 * of a tile; it knows no physics. model.h is written for each FMU. */

#include <math.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "fmi2Functions.h"

typedef enum { INPUT, PARAMETER, OUTPUT } Causality;
typedef enum { REAL, INTEGER, BOOLEAN } Kind;
typedef enum { INSTANTIATED, INITIALIZING, RUNNING, TERMINATED } Phase;

typedef struct {
    const char *name;
    Causality causality;
    Kind kind;
    size_t index; /* in the tile */
    double start, low, high;
} Variable;

typedef struct {
    size_t index;
    double value;
} Default;

#include "model.h"

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define SLACK 1e-5       /* ticks by which a host's clock may be off through rounding */
#define MOST_TICKS 1e8   /* in one step */

void vehgym_start(void *tile, void *setup);
int vehgym_tick(void *tile, void *setup); /* 1 once the car has tipped over */

/* It holds no pointer, so a copy of its bytes is an FMU state. */
typedef struct {
    double tile[TILE_NUMBERS];
    uint64_t setup[COUNT(SETUP)];
    double given[SETTABLE]; /* as last set by the host */
    double start_time, time, ticks;
    Phase phase;
    int latched; /* the running tick has read its inputs */
    int tipped;  /* the model holds no further */
    int changed; /* the outputs are older than the given values */
    char warned[SETTABLE];
    char guid[sizeof GUID];
} State;

typedef struct {
    State state;
    fmi2CallbackLogger logger;
    fmi2ComponentEnvironment environment;
    char name[];
} Instance;

static fmi2Status report(Instance *self, fmi2Status status, const char *format, ...) {
    char message[256];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    if (self && self->logger) {
        const char *category = status == fmi2Warning   ? "logStatusWarning"
                               : status == fmi2Discard ? "logStatusDiscard"
                                                       : "logStatusError";
        self->logger(self->environment, self->name, status, category, message);
    }
    return status;
}

static void reset(State *state) {
    memset(state, 0, sizeof *state);
    memcpy(state->setup, SETUP, sizeof SETUP);
    memcpy(state->guid, GUID, sizeof GUID);
    for (size_t i = 0; i < SETTABLE; i++) state->given[i] = VARIABLES[i].start;
    state->changed = 1;
}

static void latch(State *state) {
    for (size_t i = 0; i < SETTABLE; i++) state->tile[VARIABLES[i].index] = state->given[i];
}

/* Until it runs, a model starts anew whenever a value has changed; one without state always does. */
static void refresh(State *state) {
    if (!state->changed || (HAS_STATE && state->phase >= RUNNING)) return;
    memset(state->tile, 0, sizeof state->tile);
    for (size_t i = 0; i < COUNT(DEFAULTS); i++) state->tile[DEFAULTS[i].index] = DEFAULTS[i].value;
    latch(state);
    vehgym_start(state->tile, state->setup);
    state->changed = 0;
}

/* Each tick takes the inputs that hold at its middle, and runs once its end is reached. */
static void advance(State *state) {
#if HAS_STATE
    const double goal = (state->time - state->start_time) / TICK;
    while (goal > state->ticks + 0.5 + SLACK) {
        if (!state->latched) latch(state);
        state->latched = goal < state->ticks + 1.0 - SLACK;
        if (state->latched) return;
        state->tipped = vehgym_tick(state->tile, state->setup);
        state->ticks += 1.0;
        if (state->tipped) {
            state->time = state->start_time + state->ticks * TICK;
            return;
        }
    }
#else
    refresh(state);
#endif
}

static fmi2Status enter(Instance *self, Phase from, Phase to, const char *call) {
    if (!self || self->state.phase != from) return report(self, fmi2Error, "%s is out of turn", call);
    if (to == RUNNING) refresh(&self->state);
    self->state.phase = to;
    return fmi2OK;
}

static const Variable *find(Instance *self, fmi2ValueReference reference, Kind kind) {
    if (self && reference < COUNT(VARIABLES) && VARIABLES[reference].kind == kind)
        return &VARIABLES[reference];
    report(self, fmi2Error, "no variable of this type has the value reference %u", reference);
    return NULL;
}

static fmi2Status get(Instance *self, fmi2ValueReference reference, Kind kind, double *value) {
    const Variable *variable = find(self, reference, kind);
    if (!variable) return fmi2Error;
    if (variable->causality == OUTPUT) refresh(&self->state);
    *value = reference < SETTABLE ? self->state.given[reference] : self->state.tile[variable->index];
    return fmi2OK;
}

static fmi2Status set(Instance *self, fmi2ValueReference reference, Kind kind, double value) {
    const Variable *variable = find(self, reference, kind);
    if (!variable) return fmi2Error;
    State *state = &self->state;
    const char *name = variable->name;
    const double low = variable->low, high = variable->high;
    fmi2Status status = fmi2OK;
    if (variable->causality == OUTPUT) return report(self, fmi2Error, "%s is an output", name);
    if (variable->causality == PARAMETER && state->phase >= RUNNING)
        return report(self, fmi2Error, "%s cannot be set after initialization", name);
    if (!(value >= low && value <= high)) {
        /* A controller's overshoot saturates, as at a real actuator, and does not end the run. */
        if (variable->causality == PARAMETER || kind != REAL || !isfinite(value))
            return report(self, fmi2Error, "%s = %g is outside its range of %g to %g", name, value,
                          low, high);
        if (!state->warned[reference])
            status = report(self, fmi2Warning, "%s = %g is clipped to its range of %g to %g", name,
                            value, low, high);
        state->warned[reference] = 1;
        value = value < low ? low : high;
    }
    state->given[reference] = value;
    state->changed = 1;
    return status;
}

const char *fmi2GetTypesPlatform(void) { return fmi2TypesPlatform; }
const char *fmi2GetVersion(void) { return fmi2Version; }

fmi2Component fmi2Instantiate(fmi2String name, fmi2Type type, fmi2String guid, fmi2String resources,
                              const fmi2CallbackFunctions *functions, fmi2Boolean visible,
                              fmi2Boolean logging) {
    if (!name) name = "";
    Instance *self = calloc(1, sizeof(Instance) + strlen(name) + 1);
    if (!self) return NULL;
    strcpy(self->name, name);
    if (functions) {
        self->logger = functions->logger;
        self->environment = functions->componentEnvironment;
    }
    if (type != fmi2CoSimulation || !guid || strcmp(guid, GUID)) {
        report(self, fmi2Error, "this FMU is for co-simulation, and its GUID is %s", GUID);
        free(self);
        return NULL;
    }
    reset(&self->state);
    return self;
}

void fmi2FreeInstance(fmi2Component c) { free(c); }

fmi2Status fmi2SetupExperiment(fmi2Component c, fmi2Boolean has_tolerance, fmi2Real tolerance,
                               fmi2Real start_time, fmi2Boolean has_stop, fmi2Real stop_time) {
    Instance *self = c;
    if (!isfinite(start_time)) return report(self, fmi2Error, "the start time must be finite");
    if (enter(self, INSTANTIATED, INSTANTIATED, __func__) != fmi2OK) return fmi2Error;
    self->state.start_time = self->state.time = start_time;
    return fmi2OK;
}

fmi2Status fmi2EnterInitializationMode(fmi2Component c) {
    return enter(c, INSTANTIATED, INITIALIZING, __func__);
}

fmi2Status fmi2ExitInitializationMode(fmi2Component c) {
    return enter(c, INITIALIZING, RUNNING, __func__);
}

fmi2Status fmi2Terminate(fmi2Component c) { return enter(c, RUNNING, TERMINATED, __func__); }

fmi2Status fmi2Reset(fmi2Component c) {
    if (!c) return fmi2Error;
    reset(&((Instance *)c)->state);
    return fmi2OK;
}

fmi2Status fmi2DoStep(fmi2Component c, fmi2Real time, fmi2Real step, fmi2Boolean no_rollback) {
    Instance *self = c;
    if (!self || self->state.phase != RUNNING)
        return report(self, fmi2Error, "%s is out of turn", __func__);
    if (self->state.tipped) return report(self, fmi2Error, "the run has ended: the car tipped over");
    if (!(step >= 0.0 && step <= MOST_TICKS * TICK))
        return report(self, fmi2Error, "a step must be from 0 to %g s, not %g", MOST_TICKS * TICK, step);
    if (!(fabs(time - self->state.time) <= 0.01 * TICK))
        return report(self, fmi2Error, "this step starts at %.9g s, and the last one ended at %.9g s",
                      time, self->state.time);
    self->state.time = time + step;
    advance(&self->state);
    if (!self->state.tipped) return fmi2OK;
    return report(self, fmi2Discard, "the car has tipped over, which ends the run at %.9g s",
                  self->state.time);
}

#define ACCESSORS(Type, kind, to_number)                                                          \
    fmi2Status fmi2Get##Type(fmi2Component c, const fmi2ValueReference references[], size_t count, \
                             fmi2##Type values[]) {                                               \
        for (size_t i = 0; i < count; i++) {                                                      \
            double value;                                                                         \
            if (get(c, references[i], kind, &value) != fmi2OK) return fmi2Error;                  \
            values[i] = (fmi2##Type)value;                                                        \
        }                                                                                         \
        return fmi2OK;                                                                            \
    }                                                                                             \
    fmi2Status fmi2Set##Type(fmi2Component c, const fmi2ValueReference references[], size_t count, \
                             const fmi2##Type values[]) {                                         \
        fmi2Status worst = fmi2OK;                                                                \
        for (size_t i = 0; i < count && worst != fmi2Error; i++) {                                \
            const fmi2Status status = set(c, references[i], kind, to_number values[i]);           \
            worst = status > worst ? status : worst;                                              \
        }                                                                                         \
        return worst;                                                                             \
    }

ACCESSORS(Real, REAL, +)
ACCESSORS(Integer, INTEGER, +)
ACCESSORS(Boolean, BOOLEAN, !!)

static fmi2Status store(Instance *self, const void *source, fmi2FMUstate *saved) {
    if (!*saved && !(*saved = malloc(sizeof(State)))) return report(self, fmi2Error, "out of memory");
    memcpy(*saved, source, sizeof(State));
    return fmi2OK;
}

fmi2Status fmi2GetFMUstate(fmi2Component c, fmi2FMUstate *saved) {
    return c && saved ? store(c, &((Instance *)c)->state, saved) : fmi2Error;
}

fmi2Status fmi2SetFMUstate(fmi2Component c, fmi2FMUstate saved) {
    if (!c || !saved) return fmi2Error;
    memcpy(&((Instance *)c)->state, saved, sizeof(State));
    return fmi2OK;
}

fmi2Status fmi2FreeFMUstate(fmi2Component c, fmi2FMUstate *saved) {
    if (saved) {
        free(*saved);
        *saved = NULL;
    }
    return fmi2OK;
}

fmi2Status fmi2SerializedFMUstateSize(fmi2Component c, fmi2FMUstate saved, size_t *size) {
    *size = sizeof(State);
    return fmi2OK;
}

fmi2Status fmi2SerializeFMUstate(fmi2Component c, fmi2FMUstate saved, fmi2Byte bytes[], size_t size) {
    if (!saved || size < sizeof(State)) return report(c, fmi2Error, "the state does not fit");
    memcpy(bytes, saved, sizeof(State));
    return fmi2OK;
}

fmi2Status fmi2DeSerializeFMUstate(fmi2Component c, const fmi2Byte bytes[], size_t size,
                                   fmi2FMUstate *saved) {
    if (size != sizeof(State) || memcmp(bytes + offsetof(State, guid), GUID, sizeof GUID))
        return report(c, fmi2Error, "these bytes are not a state of this FMU");
    *saved = NULL;
    return store(c, bytes, saved);
}

fmi2Status fmi2GetRealStatus(fmi2Component c, const fmi2StatusKind kind, fmi2Real *value) {
    if (!c || kind != fmi2LastSuccessfulTime) return fmi2Discard;
    *value = ((Instance *)c)->state.time;
    return fmi2OK;
}

fmi2Status fmi2GetBooleanStatus(fmi2Component c, const fmi2StatusKind kind, fmi2Boolean *value) {
    if (!c || kind != fmi2Terminated) return fmi2Discard;
    *value = ((Instance *)c)->state.tipped;
    return fmi2OK;
}

/* The standard wants the rest to exist, though this FMU has no use for them. */

static fmi2Status lacks(fmi2Component c, const char *call) {
    return report(c, fmi2Error, "this FMU does not support %s", call);
}

fmi2Status fmi2SetDebugLogging(fmi2Component c, fmi2Boolean on, size_t n, const fmi2String s[]) {
    return fmi2OK;
}

fmi2Status fmi2GetString(fmi2Component c, const fmi2ValueReference r[], size_t n, fmi2String v[]) {
    return n ? lacks(c, __func__) : fmi2OK;
}

fmi2Status fmi2SetString(fmi2Component c, const fmi2ValueReference r[], size_t n,
                         const fmi2String v[]) {
    return n ? lacks(c, __func__) : fmi2OK;
}

fmi2Status fmi2GetDirectionalDerivative(fmi2Component c, const fmi2ValueReference u[], size_t m,
                                        const fmi2ValueReference k[], size_t n, const fmi2Real dk[],
                                        fmi2Real du[]) {
    return lacks(c, __func__);
}

fmi2Status fmi2SetRealInputDerivatives(fmi2Component c, const fmi2ValueReference r[], size_t n,
                                       const fmi2Integer order[], const fmi2Real v[]) {
    return lacks(c, __func__);
}

fmi2Status fmi2GetRealOutputDerivatives(fmi2Component c, const fmi2ValueReference r[], size_t n,
                                        const fmi2Integer order[], fmi2Real v[]) {
    return lacks(c, __func__);
}

fmi2Status fmi2CancelStep(fmi2Component c) { return lacks(c, __func__); }

fmi2Status fmi2GetStatus(fmi2Component c, const fmi2StatusKind kind, fmi2Status *value) {
    return fmi2Discard;
}

fmi2Status fmi2GetIntegerStatus(fmi2Component c, const fmi2StatusKind kind, fmi2Integer *value) {
    return fmi2Discard;
}

fmi2Status fmi2GetStringStatus(fmi2Component c, const fmi2StatusKind kind, fmi2String *value) {
    return fmi2Discard;
}
