<linker>
  <assembly fullname="Dunlin.Mpi" feature="MPI.DeclaredTypesOnly" featurevalue="true">
    <type fullname="MPI.Trimming.Declarations">
      <method signature="System.Boolean get_AreRequired()" body="stub" value="true" />
    </type>
  </assembly>
</linker>
