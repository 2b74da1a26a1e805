!> The elements of a distributed array that one rank has. Indices start at 1, and ranks at 0. A part is a plain
!> value, which is checked when it is used.
module dunlin_calls_parts
    use, intrinsic :: iso_fortran_env, only: int64
    use dunlin_calls_native
    implicit none
    private
    public :: dunlin_range, dunlin_whole, dunlin_even, dunlin_cyclic, form_of, copy_part

    !> As in C, so `first` counts from 0.
    type, bind(C), public :: dunlin_axis
        private
        integer(c_int64_t) :: total, first, count, block = 0, stride = 0
    end type

    type, public :: dunlin_part
        private
        type(dunlin_axis), allocatable :: axes(:)
        integer(int64), allocatable :: list(:) !< counts through the array from 0, column-major
    contains
        procedure :: global_shape, local_shape, indices
    end type

    interface dunlin_part
        module procedure part_of_axes, part_of_list, part_of_points
        module procedure part_of_default_list, part_of_default_points
    end interface

    ! Lengths and indices are all default integers, or all of kind int64.
    interface dunlin_range
        module procedure range_axis, default_range_axis
    end interface

    interface dunlin_whole
        module procedure whole_axis, default_whole_axis
    end interface

    interface dunlin_even
        module procedure even_axis, default_even_axis
    end interface

    interface dunlin_cyclic
        module procedure cyclic_axis, default_cyclic_axis
    end interface

contains

    !> The indices first:last of 1:total.
    pure type(dunlin_axis) function range_axis(total, first, last)
        integer(int64), intent(in) :: total, first, last
        range_axis = dunlin_axis(total, first - 1, max(last - first + 1, 0_int64))
    end function

    pure type(dunlin_axis) function whole_axis(total)
        integer(int64), intent(in) :: total
        whole_axis = dunlin_axis(total, 0, total)
    end function

    !> One of `ranks` blocks, of which the first mod(total, ranks) are one longer.
    pure type(dunlin_axis) function even_axis(total, rank, ranks)
        integer(int64), intent(in) :: total
        integer, intent(in) :: rank, ranks
        integer :: longer

        longer = int(mod(total, int(ranks, int64)))
        even_axis = dunlin_axis(total, total/ranks*rank + min(rank, longer), total/ranks + merge(1, 0, rank < longer))
    end function

    !> Blocks of this length are dealt to `ranks` ranks in turn.
    pure type(dunlin_axis) function cyclic_axis(total, block, rank, ranks)
        integer(int64), intent(in) :: total
        integer, intent(in) :: block, rank, ranks
        integer(int64) :: first, stride, count

        if (block < 1 .or. ranks < 1) error stop 'dunlin_cyclic needs a block and ranks of at least 1'
        first = int(block, int64)*rank
        stride = int(block, int64)*ranks
        count = total/stride*block + min(max(mod(total, stride) - first, 0_int64), int(block, int64))
        cyclic_axis = dunlin_axis(total, first, count, block, stride)
    end function

    pure type(dunlin_axis) function default_range_axis(total, first, last)
        integer, intent(in) :: total, first, last
        default_range_axis = range_axis(int(total, int64), int(first, int64), int(last, int64))
    end function

    pure type(dunlin_axis) function default_whole_axis(total)
        integer, intent(in) :: total
        default_whole_axis = whole_axis(int(total, int64))
    end function

    pure type(dunlin_axis) function default_even_axis(total, rank, ranks)
        integer, intent(in) :: total, rank, ranks
        default_even_axis = even_axis(int(total, int64), rank, ranks)
    end function

    pure type(dunlin_axis) function default_cyclic_axis(total, block, rank, ranks)
        integer, intent(in) :: total, block, rank, ranks
        default_cyclic_axis = cyclic_axis(int(total, int64), block, rank, ranks)
    end function

    !> A box, a block-cyclic part, or a mixture of the two.
    pure type(dunlin_part) function part_of_axes(axes) result(part)
        type(dunlin_axis), intent(in) :: axes(:)
        allocate (part%axes, source=axes)
    end function

    !> These elements in this sequence. An index counts through the whole array in element order.
    pure type(dunlin_part) function part_of_list(shape, indices) result(part)
        integer(int64), intent(in) :: shape(:), indices(:)
        integer :: d

        allocate (part%axes(size(shape)))
        do d = 1, size(shape)
            part%axes(d) = whole_axis(shape(d))
        end do
        allocate (part%list, source=indices - 1)
    end function

    !> The same, where points(:, k) are the subscripts of element k.
    pure type(dunlin_part) function part_of_points(shape, points) result(part)
        integer(int64), intent(in) :: shape(:), points(:, :)
        integer :: d

        if (size(points, 1) /= size(shape)) error stop 'dunlin_part: a point needs a subscript for each dimension'
        part = part_of_list(shape, spread(1_int64, 1, size(points, 2, int64)))
        do d = size(shape), 1, -1
            if (any(points(d, :) < 1 .or. points(d, :) > shape(d))) error stop 'dunlin_part: a point is outside the array'
            part%list(:) = part%list*shape(d) + points(d, :) - 1
        end do
    end function

    pure type(dunlin_part) function part_of_default_list(shape, indices) result(part)
        integer, intent(in) :: shape(:), indices(:)
        part = part_of_list(int(shape, int64), int(indices, int64))
    end function

    pure type(dunlin_part) function part_of_default_points(shape, points) result(part)
        integer, intent(in) :: shape(:), points(:, :)
        part = part_of_points(int(shape, int64), int(points, int64))
    end function

    pure function global_shape(self) result(shape)
        class(dunlin_part), intent(in) :: self
        integer(int64), allocatable :: shape(:)
        shape = self%axes%total
    end function

    !> That of an array which holds the part. For a list it is the length.
    pure function local_shape(self) result(shape)
        class(dunlin_part), intent(in) :: self
        integer(int64), allocatable :: shape(:)

        if (allocated(self%list)) then
            shape = [size(self%list, kind=int64)]
        else
            shape = self%axes%count
        end if
    end function

    !> The global subscripts along a dimension: of the part's rows, say, or of each element of a list.
    pure function indices(self, dim)
        class(dunlin_part), intent(in) :: self
        integer, intent(in) :: dim
        integer(int64), allocatable :: indices(:)
        integer(int64) :: i

        if (dim < 1 .or. dim > size(self%axes)) error stop 'dunlin_part%indices: there is no such dimension'
        associate (axis => self%axes(dim))
            if (allocated(self%list)) then
                indices = mod(self%list/product(self%axes(:dim - 1)%total), axis%total) + 1
            else if (axis%block == 0) then
                indices = [(axis%first + i, i=1, axis%count)]
            else
                indices = [(axis%first + i/axis%block*axis%stride + mod(i, axis%block) + 1, i=0, axis%count - 1)]
            end if
        end associate
    end function

    !> Points into the part.
    type(c_part) function form_of(part) result(form)
        type(dunlin_part), intent(in), target :: part

        form = c_part(0, 1, c_null_ptr, 0, c_null_ptr)
        if (allocated(part%axes)) then
            form%dimensions = size(part%axes)
            form%axes = c_loc(part%axes)
        end if
        if (allocated(part%list)) then
            form%count = size(part%list, kind=int64)
            form%indices = c_loc(part%list)
        end if
    end function

    !> Fortran's own parts are all column-major, and it receives in no others.
    subroutine copy_part(address, part)
        type(c_ptr), intent(in) :: address
        type(dunlin_part), intent(out) :: part
        type(c_part), pointer :: form
        type(dunlin_axis), pointer :: axes(:)
        integer(int64), pointer :: list(:)

        call c_f_pointer(address, form)
        call c_f_pointer(form%axes, axes, [form%dimensions])
        part%axes = axes
        if (c_associated(form%indices)) then
            call c_f_pointer(form%indices, list, [form%count])
            part%list = list
        end if
    end subroutine

end module
