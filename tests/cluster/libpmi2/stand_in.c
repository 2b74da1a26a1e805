/* Stands in for Cray's libpmi2 under srun --mpi=cray_shasta. Each value is a file in the working directory.
 * STAND_IN_MAPPING is the process mapping, if there is to be one. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { PMI2_SUCCESS = 0, PMI2_FAIL = -1, PMI2_MAX_KEYLEN = 64, PMI2_MAX_VALLEN = 1024 };

static int own_rank, job_size, fences;

static char *file_of(const char *job, const char *key)
{
    static char name[512];
    snprintf(name, sizeof name, "%s-%s", job, key);
    return name;
}

int PMI2_Init(int *spawned, int *size, int *rank, int *appnum)
{
    *spawned = *appnum = 0;
    *size = job_size = atoi(getenv("SLURM_STEP_NUM_TASKS"));
    *rank = own_rank = atoi(getenv("PALS_RANKID"));
    return PMI2_SUCCESS;
}

int PMI2_Finalize(void)
{
    return PMI2_SUCCESS;
}

int PMI2_Abort(int flag, const char message[])
{
    fprintf(stderr, "%s\n", message);
    _exit(flag);
}

int PMI2_Job_GetId(char job[], int room)
{
    snprintf(job, room, "%s", getenv("PALS_APID"));
    return PMI2_SUCCESS;
}

int PMI2_Info_GetJobAttr(const char name[], char value[], int room, int *found)
{
    *found = strcmp(name, "PMI_process_mapping") == 0 && getenv("STAND_IN_MAPPING");
    if (*found)
        snprintf(value, room, "%s", getenv("STAND_IN_MAPPING"));
    return PMI2_SUCCESS;
}

int PMI2_KVS_Put(const char key[], const char value[])
{
    if (strlen(key) >= PMI2_MAX_KEYLEN || strlen(value) >= PMI2_MAX_VALLEN)
        return PMI2_FAIL;
    return symlink(value, file_of(getenv("PALS_APID"), key));
}

int PMI2_KVS_Get(const char *job, int source, const char key[], char value[], int room, int *length)
{
    (void)source;
    *length = (int)readlink(file_of(job, key), value, room - 1);
    if (*length < 0)
        return PMI2_FAIL;
    value[*length] = '\0';
    return PMI2_SUCCESS;
}

int PMI2_KVS_Fence(void)
{
    char key[PMI2_MAX_KEYLEN], value[2];

    snprintf(key, sizeof key, "fence-%d-%d", ++fences, own_rank);
    PMI2_KVS_Put(key, "1");
    for (int rank = 0; rank < job_size; rank++) {
        snprintf(key, sizeof key, "fence-%d-%d", fences, rank);
        while (PMI2_KVS_Get(getenv("PALS_APID"), rank, key, value, sizeof value, &(int){0}) != PMI2_SUCCESS)
            usleep(1000);
    }
    return PMI2_SUCCESS;
}
