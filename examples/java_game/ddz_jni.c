/* The native methods of ddz/Robot.java. Their names include the Java package, so if you move Robot.java to
 * another package, rename them to match. */
#include <jni.h>

#include "ddz.h"

enum { FIELDS = 15 };

static void throw_error(JNIEnv *env, ddz_error *error) {
    for (char *letter = error->message; *letter; letter++)
        if (*letter & 0x80) *letter = '?'; /* JNI takes only its own kind of UTF-8 */
    (*env)->ThrowNew(env, (*env)->FindClass(env, "java/lang/IllegalArgumentException"), error->message);
}

JNIEXPORT jint JNICALL Java_ddz_Robot_robotSize(JNIEnv *env, jclass type) { return sizeof(ddz_robot); }

JNIEXPORT void JNICALL Java_ddz_Robot_open(JNIEnv *env, jclass type, jobject memory, jbyteArray weights) {
    ddz_robot *robot = (*env)->GetDirectBufferAddress(env, memory);
    const jsize size = (*env)->GetArrayLength(env, weights);
    ddz_error error;
    (*env)->GetByteArrayRegion(env, weights, 0, size, (jbyte *)(robot + 1));
    if (ddz_open(robot, robot + 1, (size_t)size, &error)) throw_error(env, &error);
}

JNIEXPORT jstring JNICALL Java_ddz_Robot_choose(JNIEnv *env, jclass type, jobject memory, jobjectArray fields) {
    jstring strings[FIELDS];
    const char *text[FIELDS];
    for (int at = 0; at < FIELDS; at++) {
        strings[at] = (*env)->GetObjectArrayElement(env, fields, at);
        text[at] = strings[at] ? (*env)->GetStringUTFChars(env, strings[at], NULL) : NULL;
    }
    const ddz_position position = {text[0], text[1], text[2],  text[3],  text[4],  text[5],  text[6], text[7],
                                   text[8], text[9], text[10], text[11], text[12], text[13], text[14]};
    char move[DDZ_MOVE_SIZE];
    ddz_error error;
    const ddz_status status = ddz_act((*env)->GetDirectBufferAddress(env, memory), &position, move, &error);
    for (int at = 0; at < FIELDS; at++)
        if (text[at]) (*env)->ReleaseStringUTFChars(env, strings[at], text[at]);
    if (status == DDZ_OK) return (*env)->NewStringUTF(env, move);
    throw_error(env, &error);
    return NULL;
}
