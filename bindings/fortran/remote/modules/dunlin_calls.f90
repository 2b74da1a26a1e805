!> Collective remote calls: M clients call a service that runs on N servers, in any of Dunlin's languages.
!> docs/calls-fortran.md is the manual. Link with -ldunlin_call_fortran.
module dunlin_calls
    use dunlin_calls_failures
    use dunlin_calls_parts
    use dunlin_calls_messages, only: dunlin_message
    use dunlin_calls_clients
    use dunlin_calls_servers
    implicit none
    private :: report, form_of, copy_part
end module
