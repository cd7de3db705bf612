// A command line for dxcompiler.dll, which comes without one: dxc -T ps_6_0 -E entry <source.hlsl
#include <stdio.h>
#include <windows.h>

// Calls a COM object's method by its place in the table. IUnknown has the first three.
#define CALL(type, object, place, ...) ((type(*)(void *, ...))(*(void ***)object)[place])(object, ##__VA_ARGS__)

static const GUID COMPILER = {0x73e22d93, 0xe6ce, 0x47f3, {0xb5, 0xbf, 0xf0, 0x66, 0x4f, 0x39, 0xc1, 0xb0}};
static const GUID IDXC_COMPILER3 = {0x228b4687, 0x5a6a, 0x4730, {0x90, 0x0c, 0x97, 0x02, 0xb2, 0x20, 0x3f, 0x54}};
static const GUID IDXC_RESULT = {0x58346cda, 0xdde7, 0x4497, {0x94, 0x61, 0x6f, 0x87, 0xaf, 0x5e, 0x06, 0x59}};

int wmain(int count, wchar_t **arguments) {
    static char text[1 << 24];
    struct { void *text; size_t size; UINT encoding; } source = {text, fread(text, 1, sizeof text, stdin), CP_UTF8};
    HRESULT (*create)(const GUID *, const GUID *, void **) = (void *)GetProcAddress(LoadLibraryA("dxcompiler.dll"), "DxcCreateInstance");
    void *compiler, *result, *messages;
    if (!create || FAILED(create(&COMPILER, &IDXC_COMPILER3, &compiler))
        || FAILED(CALL(HRESULT, compiler, 3, &source, arguments + 1, count - 1, NULL, &IDXC_RESULT, &result))) {
        fputs("error: dxcompiler.dll did not start\n", stderr);
        return 1;
    }
    HRESULT status;
    CALL(HRESULT, result, 3, &status);
    CALL(HRESULT, result, 5, &messages);
    fwrite(CALL(char *, messages, 3), 1, CALL(size_t, messages, 4), stderr);
    return FAILED(status);
}
