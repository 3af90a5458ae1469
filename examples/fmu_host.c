/* A plain C host for the car FMU. Three times over, it loads the library, drives two cars side by
 * side, frees them and unloads it. Each round prints both cars' x, y and vx, and how many times
 * faster than real time one car ran.
 *
 *     unzip car.fmu -d car
 *     cc -O2 -I FMI_HEADERS examples/fmu_host.c -o host -ldl
 *     ./host car/modelDescription.xml car/binaries/linux64/vehgym_car.so 60
 */

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "fmi2FunctionTypes.h"

#ifdef _WIN32
#include <windows.h>
#define dlopen(path, flags) LoadLibraryA(path)
#define dlsym GetProcAddress
#define dlclose FreeLibrary
#else
#include <dlfcn.h>
#endif

#define STEP 0.01
#define REQUIRE(condition) ((condition) ? (void)0 : (fputs(#condition " failed\n", stderr), exit(1)))
#define LOAD(name) name##TYPE *name = (name##TYPE *)dlsym(library, #name); REQUIRE(name)

static char xml[1 << 20];

static const char *after(const char *text) {
    const char *found = strstr(xml, text);
    REQUIRE(found);
    return found + strlen(text);
}

static fmi2ValueReference reference(const char *name) {
    char text[100];
    snprintf(text, sizeof text, "name=\"%s\" valueReference=\"", name);
    return (fmi2ValueReference)atoi(after(text));
}

static void say(void *environment, fmi2String name, fmi2Status status, fmi2String category,
                fmi2String message, ...) {
    fprintf(stderr, "%s: %s\n", name, message);
}

static void run_round(const char *path, const char *guid, long steps) {
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    REQUIRE(library);
    LOAD(fmi2Instantiate); LOAD(fmi2SetupExperiment); LOAD(fmi2EnterInitializationMode);
    LOAD(fmi2ExitInitializationMode); LOAD(fmi2SetInteger); LOAD(fmi2SetReal); LOAD(fmi2DoStep);
    LOAD(fmi2GetReal); LOAD(fmi2Terminate); LOAD(fmi2FreeInstance);

    const fmi2CallbackFunctions callbacks = {say, calloc, free, NULL, NULL};
    const fmi2ValueReference gear = reference("gear_request");
    const fmi2ValueReference inputs[] = {reference("steer"), reference("throttle")};
    const fmi2ValueReference outputs[] = {reference("x"), reference("y"), reference("vx")};
    const fmi2Integer gears[2] = {3, 2};
    const fmi2Real controls[2][2] = {{0.01, 0.25}, {-0.02, 0.2}};
    fmi2Real seen[2][3] = {{0.0}};
    fmi2Component cars[2];

    for (int i = 0; i < 2; i++) {
        cars[i] = fmi2Instantiate(i ? "second" : "first", fmi2CoSimulation, guid, "", &callbacks, 0, 0);
        REQUIRE(cars[i]);
        REQUIRE(fmi2SetupExperiment(cars[i], 0, 0.0, 0.0, 0, 0.0) == fmi2OK);
        REQUIRE(fmi2EnterInitializationMode(cars[i]) == fmi2OK);
        REQUIRE(fmi2SetInteger(cars[i], &gear, 1, &gears[i]) == fmi2OK);
        REQUIRE(fmi2ExitInitializationMode(cars[i]) == fmi2OK);
    }
    const clock_t began = clock();
    for (long step = 0; step < steps; step++) {
        for (int i = 0; i < 2; i++) {
            REQUIRE(fmi2SetReal(cars[i], inputs, 2, controls[i]) == fmi2OK);
            REQUIRE(fmi2DoStep(cars[i], step * STEP, STEP, 1) == fmi2OK);
            REQUIRE(fmi2GetReal(cars[i], outputs, 3, seen[i]) == fmi2OK);
        }
    }
    const double seconds = (double)(clock() - began) / CLOCKS_PER_SEC;
    for (int i = 0; i < 2; i++) {
        REQUIRE(fmi2Terminate(cars[i]) == fmi2OK);
        fmi2FreeInstance(cars[i]);
        printf("%.17g %.17g %.17g ", seen[i][0], seen[i][1], seen[i][2]);
    }
    printf("%.0f\n", 2 * steps * STEP / seconds);
    dlclose(library);
}

int main(int count, char **arguments) {
    if (count != 4) return fputs("usage: host modelDescription.xml LIBRARY SECONDS\n", stderr), 2;
    FILE *file = fopen(arguments[1], "rb");
    REQUIRE(file && fread(xml, 1, sizeof xml - 1, file));
    fclose(file);
    char guid[64];
    REQUIRE(sscanf(after("guid=\""), "%63[^\"]", guid) == 1);
    for (int round = 0; round < 3; round++)
        run_round(arguments[2], guid, (long)(atof(arguments[3]) / STEP + 0.5));
    return 0;
}
